//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
)

const operations = 1_000_000

// traces have about a million operations each, with messages of 8 bytes.
var traces = []struct {
	format, shape string
	write         func(w io.Writer)
}{
	{"SimGrid", "ring of 4 ranks", simGridRing(4)},
	{"SimGrid", "ring of 65,536 ranks", simGridRing(65536)},
	{"SimGrid", "allreduces on 64 ranks", func(w io.Writer) {
		for i := range operations {
			fmt.Fprintf(w, "%d allreduce 8 0\n", i%64)
		}
	}},
	{"SimGrid", "333,333 open receives, `wait` in random order", openReceives(func(w io.Writer, count int) {
		for _, tag := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
			fmt.Fprintf(w, "1 wait 0 1 %d\n", tag)
		}
	})},
	{"SimGrid", "333,333 open receives, `waitAny`", openReceives(func(w io.Writer, count int) {
		for range count {
			fmt.Fprintf(w, "1 waitAny\n")
		}
	})},
	{"SimGrid", "500,000 messages under way at once", func(w io.Writer) {
		for tag := range operations / 2 {
			fmt.Fprintf(w, "0 isend 1 %d 8\n1 irecv 0 %d 8\n", tag, tag)
		}
		fmt.Fprintf(w, "0 waitall\n1 waitall\n")
	}},
	{"GOAL", "ring of 4 ranks", goalRing(4)},
	{"GOAL", "ring of 65,536 ranks", goalRing(65536)},
	{"GOAL", "calcs on 8 cpus", func(w io.Writer) {
		fmt.Fprintf(w, "num_ranks 1\nrank 0 {\n")
		for i := range operations {
			fmt.Fprintf(w, "c%d: calc 100 cpu %d\n", i, i%8)
		}
		fmt.Fprintf(w, "}\n")
	}},
}

func simGridRing(ranks int) func(io.Writer) {
	return func(w io.Writer) {
		for rank := range ranks {
			for range (operations/2 + ranks - 1) / ranks {
				fmt.Fprintf(w, "%d send %d 0 8\n%d recv %d 0 8\n", rank, (rank+1)%ranks, rank, (rank+ranks-1)%ranks)
			}
		}
	}
}

func openReceives(wait func(w io.Writer, count int)) func(io.Writer) {
	return func(w io.Writer) {
		for tag := range operations / 3 {
			fmt.Fprintf(w, "0 send 1 %d 8\n1 irecv 0 %d 8\n", tag, tag)
		}
		wait(w, operations/3)
	}
}

func goalRing(ranks int) func(io.Writer) {
	return func(w io.Writer) {
		fmt.Fprintf(w, "num_ranks %d\n", ranks)
		for rank := range ranks {
			fmt.Fprintf(w, "rank %d {\n", rank)
			for step := range (operations/2 + ranks - 1) / ranks {
				fmt.Fprintf(w, "s%d: send 8b to %d tag 0\nr%d: recv 8b from %d tag 0\n", step, (rank+1)%ranks, step, (rank+ranks-1)%ranks)
				if step > 0 {
					fmt.Fprintf(w, "s%d requires r%d\nr%d requires r%d\n", step, step-1, step, step-1)
				}
			}
			fmt.Fprintf(w, "}\n")
		}
	}
}

func (b *bench) runTraces(only *regexp.Regexp) error {
	fmt.Println("| Format | Shape | CPU time, peak memory |\n|---|---|---|")
	for _, t := range traces {
		if !only.MatchString(t.format + " " + t.shape) {
			continue
		}
		var text strings.Builder
		t.write(&text)
		if err := b.write("trace", text.String()); err != nil {
			return err
		}
		spent, _, err := b.runHpcsim("empty.toml", "machine.kind=torus", "machine.dims=64x32x32", "workload.kind=replay", "workload.file=trace")
		if err != nil {
			return fmt.Errorf("%s: %w", t.shape, err)
		}
		fmt.Printf("| %s | %s | %v |\n", t.format, t.shape, spent)
	}
	return nil
}
