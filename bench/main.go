//go:build unix

// Bench runs hpcsim and SimGrid on the same inputs, and compares their CPU time, peak memory and answers.
//
//	go run ./bench [-only REGEXP] [-cap SECONDS] [-repeat N] [-alone] [-machines]
//
// SimGrid's half needs g++ and Debian's libsimgrid-dev. Without them only hpcsim's is printed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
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
	machines := flag.Bool("machines", false, "run the whole machines, which only hpcsim can, in place of the comparison")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil {
		err = run(pattern, &bench{cpuLimit: *limit, repeats: max(*repeat, 1), withSimGrid: !*alone && !*machines}, *machines)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(only *regexp.Regexp, b *bench, machines bool) (err error) {
	if b.folder, err = os.MkdirTemp("", "hpcsim-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if err := b.build(); err != nil {
		return err
	}
	if machines {
		return b.runMachines(only)
	}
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
