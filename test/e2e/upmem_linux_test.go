package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk"
	"hpcsim/internal/input/sdk/kernel"
	"hpcsim/internal/testutil/testheavy"
)

func TestTheGuideToUPMEMProgramsFromAnEmptyFolder(t *testing.T) {
	t.Parallel()
	testheavy.Mark(t)
	if sdk.Available() != nil || !kernel.Installed() {
		t.Skip("needs a C compiler, clang and lld")
	}
	page, err := os.ReadFile(repository + "docs/guide/upmem-programs.md")
	require.NoError(t, err)
	block := func(language string, i int) string {
		return regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1)[i][1]
	}
	s := terminal{t, t.TempDir()}
	s.write("kernel.c", block("c", 0))
	s.write("host.c", strings.Replace(block("c", 1), "1 << 22", "1 << 18", 1))
	s.write("squares.toml", block("text", 0))
	s.expect(block("console", 0), 0, `(?s)kernel on 64 DPUs: \d+\.\d ms\nthe sum is right\n.*alloc +load +write +kernel +read +free +energy`)
	s.expect(block("console", 1)+"cat $(find results -name stdout.txt)", 0, `(?s)(the sum is right.*){4}`)
	s.expect(block("console", 2)+"grep -o -e 'DPU 0' -e 'DPU rank 0' trace.json", 0, `(?s)Its limit is the pipeline.*Its hot lines.*\n  \S*kernel.c:17 .*DPU rank 0`)

	s.expect("hpcsim explain squares.toml workload.dpus=64 machine.multiplier=software --ranks 9 --trace nine.json && grep -o 'DPU 9' nine.json", 0, "DPU 9")

	const rebuild = "dpu-upmem-dpurte-clang -O2 -DNR_TASKLETS=16 kernel.c -o kernel && "
	s.write("kernel.c", strings.Replace(block("c", 0), "values + first", "values + first + 1", 1))
	s.expect(rebuild+"hpcsim exec workload.dpus=2 -- ./host", 1, `DPU 0, tasklet \d+, at \S*kernel.c:15: bad DMA`)
	s.expect(block("console", 1), 1, "bad DMA") // the kept results are of another kernel
	s.write("kernel.c", strings.Replace(block("c", 0), "return 0;", "for (;;) ;", 1))
	s.expect(rebuild+"hpcsim exec --timeout 0.3s workload.dpus=2 -- ./host", 1, "300ms")
}
