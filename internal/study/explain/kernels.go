package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/sim/settings"
)

var kernelAdvice = map[string]string{
	"pipeline": "so it needs fewer instructions, or more DPUs",
	"DMA":      "so it needs fewer or larger transfers",
	"waiting":  "so it needs more tasklets that can run at once",
}

// writeKernel gives a compiled DPU program's limit, and the lines that have the most instructions or the longest waits.
func writeKernel(out io.Writer, k record.Kernel) {
	const mostLines, negligible = 8, 0.01
	share := func(part, whole int64) string { return percent(float64(part), float64(whole)) }
	fmt.Fprintf(out, "\nThe kernel %s, over all its launches and DPUs\n", settings.Printable(k.Program))
	fmt.Fprintf(out, "  pipeline\t%s\tof the cycles issued a useful instruction\n", share(k.PipelineCycles, k.Cycles))
	fmt.Fprintf(out, "  DMA\t%s\tissued none, while the DMA engine was busy\n", share(k.DMACycles, k.Cycles))
	fmt.Fprintf(out, "  waiting\t%s\tissued none, as tasklets were too few, slept or spun\n", share(k.WaitingCycles, k.Cycles))
	fmt.Fprintf(out, "Its limit is %s, %s.\n", map[string]string{"pipeline": "the pipeline", "DMA": "DMA", "waiting": "waiting"}[k.Limit], kernelAdvice[k.Limit])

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
