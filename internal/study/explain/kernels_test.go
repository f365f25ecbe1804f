package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/internal/record"
)

func TestAKernelsLinesAreRankedByWhatLimitsIt(t *testing.T) {
	lines := []record.KernelLine{
		{File: "k.c", Line: 1, Instructions: 990}, {File: "k.c", Line: 2, Instructions: 9, DMACycles: 500}, {File: "k.c", Line: 3, Instructions: 1, WaitingCycles: 70},
	}
	for want, k := range map[string]record.Kernel{
		`fewer instructions.*lines[^:]*:1\t 99.0%[^:]*$`: {Limit: "pipeline", Cycles: 1000, PipelineCycles: 1000, Instructions: 1000},
		`too few tasklets`: {Limit: "pipeline", Cycles: 11000, PipelineCycles: 11000, Instructions: 1000},
		`limit is DMA.*lines[^:]*:2\t[^:]*:1\t[^:]*$`: {Limit: "DMA", Cycles: 5000, PipelineCycles: 1000, DMACycles: 4000},
		`limit is waiting.*lines[^:]*:3\t[^:]*:1\t`:   {Limit: "waiting", Cycles: 5000, PipelineCycles: 1000, WaitingCycles: 4000},
	} {
		var out strings.Builder
		k.Lines = lines
		writeKernel(&out, k)
		assert.Regexp(t, "(?s)"+want, out.String())
	}
}
