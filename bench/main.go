//go:build unix

// Bench runs hpcsim and SimGrid on the same inputs, and compares their CPU time, peak memory and answers.
//
//	go run ./bench [-only REGEXP] [-cap SECONDS] [-repeat N] [-alone] [machines | scaling | networks | sizes | growth | placement | programs | background | memory | traces]
//
// With machines or scaling it measures hpcsim alone, on whole machines or on ten times the ranks.
// With networks it times ordinary traffic on the presets. With sizes and growth it looks for cliffs in that.
// With placement it sets the strategy balanced against the other seven.
// With programs it runs one C program under hpcsim and under SMPI.
// With background it measures the error of fast-forwarding a background job.
// With memory it sets the estimate of every workload beside its peak.
// With traces it replays a million operations in several shapes.
// SimGrid's half needs g++ and Debian's libsimgrid-dev. Without them only hpcsim's is printed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == measureCommand {
		os.Exit(measureChild(os.Args[2:]))
	}
	only := flag.String("only", "", "run only the cases whose names match this regular expression")
	limit := flag.Int("cap", 120, "CPU seconds after which SimGrid is stopped")
	repeat := flag.Int("repeat", 3, "runs of each program that takes under 10 s; the median counts")
	alone := flag.Bool("alone", false, "leave SimGrid out")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil {
		err = run(pattern, &bench{cpuLimit: *limit, repeats: max(*repeat, 1), withSimGrid: !*alone && (flag.NArg() == 0 || flag.Arg(0) == "networks" || flag.Arg(0) == "programs")}, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(only *regexp.Regexp, b *bench, words []string) (err error) {
	table := map[string]func(*regexp.Regexp) error{
		"": b.runComparisons, "machines": b.runMachines, "scaling": b.runScalings, "placement": b.runPlacements,
		"networks": b.runNetworks, "sizes": b.runSizes, "growth": b.runGrowth, "programs": b.runPrograms,
		"background": b.runBackground, "memory": b.runMemory, "traces": b.runTraces,
	}[strings.Join(words, " ")]
	if table == nil {
		return fmt.Errorf("after the flags, give machines, scaling, networks, sizes, growth, placement, programs, background, memory, traces or nothing, and not %q", words)
	}
	if b.folder, err = os.MkdirTemp("", "hpcsim-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if err := errors.Join(b.build(), b.write("empty.toml", "")); err != nil {
		return err
	}
	return table(only)
}

func (b *bench) runComparisons(only *regexp.Regexp) error {
	fmt.Println("| Case | hpcsim | SimGrid | Times faster | Share of its memory | Difference in simulated time |\n|---|---|---|---|---|---|")
	for _, c := range comparisons {
		if only.MatchString(c.name) {
			row, err := b.compare(c)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			fmt.Println(row)
		}
	}
	return nil
}
