package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/sim/settings"
)

// limitOf says in a sentence what limits a kernel, and what would help.
func limitOf(k record.Kernel) string {
	const nearlyFull = 0.9
	switch {
	case k.Limit == "DMA":
		return "Its limit is DMA, so it needs fewer or larger transfers, or more tasklets to compute meanwhile."
	case k.Limit == "waiting":
		return "Its limit is waiting, so its tasklets need to meet less often, or to share the work more evenly."
	case float64(k.Instructions) < nearlyFull*float64(k.PipelineCycles):
		return "Its limit is the pipeline, which it has too few tasklets to fill."
	}
	return "Its limit is the pipeline, so it needs fewer instructions, or more DPUs."
}

// writeKernel gives a compiled DPU program's limit, and the lines that have the most instructions or the longest waits.
func writeKernel(out io.Writer, k record.Kernel) {
	const mostLines, negligible = 8, 0.01
	share := func(part, whole int64) string { return percent(float64(part), float64(whole)) }
	fmt.Fprintf(out, "\nThe kernel %s, over all its launches and DPUs\n", settings.Printable(k.Program))
	fmt.Fprintf(out, "  pipeline\t%s\tthe instructions, had all its tasklets always run\n", share(k.PipelineCycles, k.Cycles))
	fmt.Fprintf(out, "  DMA\t%s\twhat waiting for transfers added\n", share(k.DMACycles, k.Cycles))
	fmt.Fprintf(out, "  waiting\t%s\twhat waiting for other tasklets added\n", share(k.WaitingCycles, k.Cycles))
	fmt.Fprintf(out, "An instruction began in %s of the cycles, and the DMA engine was busy in %s.\n%s\n",
		strings.TrimSpace(share(k.Instructions, k.Cycles)), strings.TrimSpace(share(k.EngineCycles, k.Cycles)), limitOf(k))

	var all record.KernelLine
	for _, line := range k.Lines {
		all.Instructions, all.DMACycles, all.WaitingCycles = all.Instructions+line.Instructions, all.DMACycles+line.DMACycles, all.WaitingCycles+line.WaitingCycles
	}
	// A line's weight is its part in each cause, by how much of the kernel's time that cause has.
	weight := func(line record.KernelLine) float64 {
		of := func(part, whole, cycles int64) float64 {
			return float64(part) / float64(max(whole, 1)) * float64(cycles)
		}
		return (of(line.Instructions, all.Instructions, k.PipelineCycles) + of(line.DMACycles, all.DMACycles, k.DMACycles) + of(line.WaitingCycles, all.WaitingCycles, k.WaitingCycles)) / float64(max(k.Cycles, 1))
	}
	lines := slices.SortedStableFunc(slices.Values(k.Lines), func(a, b record.KernelLine) int { return cmp.Compare(weight(b), weight(a)) })
	fmt.Fprintln(out, "\nIts hot lines\tinstructions\twaits for DMA\twaits for tasklets")
	for i, line := range lines[:min(len(lines), mostLines)] {
		if i > 0 && weight(line) < negligible {
			break
		}
		place := fmt.Sprintf("%s:%d", settings.Printable(line.File), line.Line)
		if line.Line == 0 {
			place = "no single line"
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\t%s\n", place, share(line.Instructions, all.Instructions), share(line.DMACycles, all.DMACycles), share(line.WaitingCycles, all.WaitingCycles))
	}
}
