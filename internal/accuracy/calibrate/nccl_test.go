package calibrate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/scenario/builtin"
	"hpcsim/internal/testutil/testheavy"
)

// An ncclLog is written as nccl-tests would, in its present layout or in that which it had up to version 2.11.
type ncclLog struct {
	op             string
	nodes, perNode int
	old, unchecked bool
}

func (l ncclLog) text(blocks []int, microseconds func(block int) float64) string {
	ranks := l.nodes * l.perNode
	text := "# nThread 1 nGpus 1 minBytes 8 maxBytes 1024 step: 2(factor) warmup iters: 5 iters: 20 agg iters: 1 validation: 1\n#\n# Using devices\n"
	for rank := range ranks {
		text += fmt.Sprintf("#  Rank %2d Group  0 Pid %6d on 7f3a%d device %2d [0000:%02x:00] NVIDIA H100 80GB HBM3\n", rank, 100+rank, rank/l.perNode, rank%l.perNode, rank%l.perNode)
	}
	parts, factor, reduction, root, check, checkInPlace := 1, 1.0, "none", "-1", "0", "0"
	if strings.Contains(l.op, "reduce") || l.op == "sendrecv" && !l.old {
		reduction = "sum"
	}
	switch l.op {
	case "allreduce":
		factor = 2 - 2/float64(ranks)
	case "allgather", "reduce-scatter", "alltoall":
		parts, factor = ranks, 1-1/float64(ranks)
	case "bcast", "reduce":
		root = "0"
	}
	columns := "redop root time algbw busbw #wrong time algbw busbw #wrong"
	if l.old {
		columns, check, checkInPlace = strings.ReplaceAll(columns, "#wrong", "error"), "2e-07", "1e-07"
		if reduction == "none" && l.op != "alltoall" {
			columns = strings.TrimPrefix(columns, "redop ")
		}
		if reduction = strings.TrimPrefix(reduction, "none"); root == "-1" {
			columns, root = strings.Replace(columns, "root ", "", 1), ""
		}
		text = strings.ReplaceAll(text, "Group  0 ", "")
	}
	if l.unchecked {
		check, checkInPlace = "N/A", "N/A"
	} else if l.op == "alltoall" || l.op == "sendrecv" {
		checkInPlace = "N/A"
	}
	text += "#\n#   out-of-place   in-place\n#  size  count  type  " + columns + "\n#  (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n"
	for _, block := range blocks {
		time := microseconds(block)
		rate := float64(block*parts) / time / 1e3
		text += fmt.Sprintf("%12d %12d  float %6s %6s  %.2f  %.2f  %.2f  %s  %.2f  %.2f  %.2f  %s\n",
			block*parts, block/4, reduction, root, time, rate, rate*factor, check, 2*time, rate/2, rate*factor/2, checkInPlace)
	}
	return text + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1.0\n#\n"
}

// simple has an empty row, and rows of 20, 30 and 1,020 µs.
func (l ncclLog) simple() string {
	return l.text([]int{0, 8, 1_000_000, 100_000_000}, func(block int) float64 { return float64(20 + block/100_000) })
}

var ncclText = ncclLog{op: "allreduce", nodes: 2, perNode: 2}.simple()

// summary has a line for each row, with all that is fitted to.
func summary(data *Data) (rows []string) {
	for _, m := range data.Measurements {
		keys := byKey(m.Overrides)
		rows = append(rows, fmt.Sprintf("%s%s %sx%s %s %.5g", keys["workload.op"], strings.TrimPrefix(keys["workload.kind"], "collective"), keys["job.nodes"], keys["job.ranks_per_node"], keys["workload.size"], 1e6*m.Value))
	}
	return rows
}

func simpleRows(job string) []string {
	return []string{job + " 8 20", job + " 1000000 30", job + " 100000000 1020"}
}

func TestTellsTheOperationOfALogFromItsRows(t *testing.T) {
	for _, op := range []string{"allreduce", "allgather", "reduce-scatter", "bcast", "reduce", "alltoall", "sendrecv"} {
		for _, l := range []ncclLog{{op, 2, 4, false, false}, {op, 1, 2, false, false}, {op, 2, 4, true, false}, {op, 1, 2, true, true}} {
			assert.Equal(t, simpleRows(fmt.Sprintf("%s %dx%d", op, l.nodes, l.perNode)), summary(parsed(t, l.simple())), l)
		}
	}
}

func TestAsksForAnOperationThatTheRowsLeaveOpen(t *testing.T) {
	text, want := ncclLog{"alltoall", 2, 2, false, true}.simple(), simpleRows("alltoall 2x2")
	assert.Contains(t, refusal(t, text), "it may be of allgather or alltoall; name its operation, as in out.txt:op=allgather")
	assert.Contains(t, refusal(t, ncclLog{"sendrecv", 1, 2, false, true}.simple()), "allreduce or sendrecv")
	assert.Equal(t, want, summary(parsed(t, text, "workload.op=alltoall")))
	assert.Equal(t, want, summary(parsed(t, "# Collective test starting: alltoall_perf_mpi\n"+text, "workload.op=allgather")))
	assert.Contains(t, refusal(t, "# Collective test starting: hypercube_perf\n"+text), "no workload stands for hypercube")
	named := new(Data)
	require.Empty(t, named.parse("all_gather/All2All-17.out", text, nil))
	assert.Equal(t, want, summary(named))
}

func TestLogsOfNCCLAsTheyAreSaved(t *testing.T) {
	const info = "7f3a1:100:131 [0] NCCL INFO Channel 00/0 : 1[1] -> 2[0] [send] via NET/IB/0\n"
	replaced := func(pattern, with string) string { return regexp.MustCompile(pattern).ReplaceAllString(ncclText, with) }
	for name, text := range map[string]string{
		"srun":             replaced(`(?m)^`, " 0: "),
		"mpirun":           replaced(`(?m)(^|-1)`, "${1}[1,0]<stdout>:"),
		"a time":           replaced(`(?m)^`, "2025-03-01T10:00:07.123Z "),
		"lines between":    replaced(`\n`, "\n"+info),
		"cut after root":   replaced(` -1`, " -1"+info+info),
		"cut and labelled": regexp.MustCompile(`(?m)^`).ReplaceAllString(replaced(` -1`, " -1"+info), "0: "),
		"cut in the half":  replaced(`(\.\d\d  0)  `, "${1}\nother:7:7 [1] misc/socket.cc:50 NCCL WARN 3 4\n  "),
		"an unknown host":  replaced(` -1`, " -1gpu-17:5:5 [0] NCCL INFO done\n"),
		"a timestamp":      strings.ReplaceAll(replaced(`(?m)  0$`, "  0  2025-11-03 10:00:07"), "#wrong\n", "#wrong timestamp\n"),
		"more columns":     strings.ReplaceAll(replaced(`(\.\d\d  0)\b( |\n)`, "$1 1.0 2.0 3.0 4.0$2"), "#wrong", "#wrong i_min i_max i_p99 i_cv%"),
		"no ending":        ncclText[:strings.Index(ncclText, "# Out")] + "  400000000  100000000  float  sum  -1  40",
		"a failed run":     strings.NewReplacer("0 OK", "2 FAILED", " 20.00", " 19.00").Replace(ncclText) + ncclText,
	} {
		assert.Equal(t, simpleRows("allreduce 2x2"), summary(parsed(t, text)), name)
	}
	assert.Equal(t, simpleRows("allreduce 2x2")[:2], summary(parsed(t, replaced(`1020.00`, "10"+info+"20.00"))), "a number cut in two")
	const first = "#   Rank  0 on a device  0 [0x04] Tesla P100\n#   Rank  1 on a device  1 [0x05] Tesla P100\n# bytes N type root time algbw busbw res\n 4000000 1000000 float 0 0.400 10.00 10.00 0e+00\n"
	assert.Equal(t, []string{"bcast 1x2 4000000 400"}, summary(parsed(t, first)))
}

func TestRunsOfNCCLThatCannotBeUsed(t *testing.T) {
	shortened := regexp.MustCompile(`#  Rank  [23].*\n`).ReplaceAllString(ncclText, "...\n")
	for text, why := range map[string]string{
		strings.Replace(ncclText, "  0\n", "  12\n", 1):              "failed its check",
		strings.Replace(ncclText, "agg iters: 1", "agg iters: 8", 1): "-m",
		strings.ReplaceAll(ncclText, " time ", " cputime "):          "-C",
		strings.ReplaceAll(ncclText, "7f3a1", "7f3a0"):               "one GPU twice; give its job",
		ncclLog{op: "bcast", nodes: 1, perNode: 1}.simple():          "one GPU alone",
		shortened: "not those of as many ranks as it lists",
	} {
		assert.Contains(t, refusal(t, text), why)
	}
	assert.Equal(t, simpleRows("allreduce 2x2"), summary(parsed(t, shortened, "job.nodes=2", "job.ranks_per_node=2")))
	assert.Contains(t, refusal(t, shortened, "job.nodes=8", "job.ranks_per_node=2"), "not those of 16 ranks")
}

func TestOneThreadOnSeveralGPUsGivesOnlyItsLongCalls(t *testing.T) {
	data := parsed(t, strings.Replace(ncclText, "nGpus 1", "nGpus 2", 1))
	assert.Equal(t, simpleRows("allreduce 2x2")[2:], summary(data))
	assert.Contains(t, data.Notes[0], "only calls of 60 us or more")
}

func TestSplitCommunicators(t *testing.T) {
	rails := regexp.MustCompile(`(Rank  [13] Group)  0`).ReplaceAllString(ncclText, "$1  1")
	rails = rails[:strings.Index(rails, "#  size")] + regexp.MustCompile(`(?s)#  size.*`).FindString(ncclLog{op: "allgather", nodes: 2, perNode: 1}.simple())
	assert.Equal(t, simpleRows("allgather 2x1"), summary(parsed(t, rails)))
	m, err := newModel(t.Context(), parsed(t, rails), usualOptions("machine.preset=cluster"))
	require.NoError(t, err)
	assert.Subset(t, m.equipment, []string{"machine.gpu.count=2", "machine.interfaces=2"})
	_, err = newModel(t.Context(), parsed(t, rails), usualOptions("machine.preset=cluster machine.interfaces=1"))
	assert.ErrorContains(t, err, "shared a node's interfaces")
}

func TestTheBestRunOfNCCLCounts(t *testing.T) {
	slower := strings.NewReplacer(" 20.00", " 19.00", " 30.00", " 31.00").Replace(ncclText)
	data := parsed(t, ncclText+slower+"a:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Tree\n"+ncclText)
	data.keepBestRuns()
	assert.Equal(t, slices.Concat([]string{"allreduce 2x2 8 19"}, simpleRows("allreduce 2x2")[1:], simpleRows("allreduce 2x2")), summary(data))
	assert.Contains(t, data.Measurements[3].Overrides, "workload.algorithm=tree")
}

func TestATableSaysWhichRowsAreOnGPUs(t *testing.T) {
	data := parsed(t, "device,op,nodes,ranks_per_node,size,time_us\nGPU,allreduce,2,4,8,30\ncpu,allreduce,2,4,8,5\n")
	assert.Equal(t, []bool{true, false}, []bool{isOnGPUs(data.Measurements[0]), isOnGPUs(data.Measurements[1])})
	m, err := newModel(t.Context(), data, usualOptions("machine.preset=cluster"))
	require.NoError(t, err)
	assert.Contains(t, m.equipment, "machine.gpu.count=4")
	assert.Subset(t, m.usualKeys(nil), []string{"gpu.nccl.ll_network_latency", "reduce_bandwidth"})
	assert.Contains(t, refusal(t, "device,op,nodes,size,time_us\ngpu,bcast,2,8,30\ngpus,bcast,2,16,31\n"), "write gpu or cpu")
	assert.Contains(t, parsed(t, "device,protocol,size,time_us\nmlx5_0,rc,8,2\n").Notes, "out.txt: the column `device` is neither a key nor a metric, and is ignored")
}

func TestAMachineWithTooFewGPUsIsRefused(t *testing.T) {
	_, err := newModel(t.Context(), parsed(t, ncclLog{op: "bcast", nodes: 1, perNode: 8}.simple()), usualOptions("machine.preset=perlmutter"))
	assert.ErrorContains(t, err, "this run used 8 GPUs of a node")
}

func TestEveryKeyOfGPUsExists(t *testing.T) {
	m, err := newModel(t.Context(), parsed(t, ncclText), usualOptions("machine.preset=dgx-h100"))
	require.NoError(t, err)
	assert.Empty(t, m.equipment)
	for _, key := range gpuKeys {
		_, err := newKnobs([]string{key.name}, m.runs[0].point)
		assert.NoError(t, err)
	}
}

// simulatedLogs returns what nccl-tests would print on a machine, for sizes a factor apart, with 1% of noise.
func simulatedLogs(t *testing.T, machine string, factor int, logs ...ncclLog) (text string) {
	m, random := &model{ctx: t.Context(), kinds: builtin.Kinds()}, rand.New(rand.NewPCG(1, 2))
	var blocks []int
	for block := 64; block <= 1<<28; block *= factor {
		blocks = append(blocks, block)
	}
	for _, l := range logs {
		text += l.text(blocks, func(block int) float64 {
			result, err := m.result(strings.Fields(fmt.Sprintf("%s job.nodes=%d job.ranks_per_node=%d workload.kind=collective workload.device=gpu workload.op=%s workload.size=%d", machine, l.nodes, l.perNode, l.op, block)))
			require.NoError(t, err)
			return 1e6 * result.Seconds() * math.Exp(0.01*random.NormFloat64())
		})
	}
	return text
}

const knownGPUs = " machine.gpu.link_bandwidth=150GB/s machine.gpu.nccl.launch_overhead=9us machine.gpu.nccl.ll_local_latency=1.1us machine.gpu.nccl.ll_network_latency=7us"

func TestRecoversTheGPUsOfANode(t *testing.T) {
	text := simulatedLogs(t, "machine.preset=cluster machine.gpu.count=4 machine.gpu.nccl.generation=hopper machine.gpu.nccl.ll128_local_latency=1.9us machine.gpu.nccl.simple_local_latency=3.4us"+knownGPUs,
		16, ncclLog{op: "allreduce", nodes: 1, perNode: 4}, ncclLog{op: "alltoall", nodes: 1, perNode: 2})
	o := usualOptions("machine.preset=cluster")
	fit := fitText(t.Context(), t, text, o)
	assert.InEpsilon(t, 150e9, fit.number("gpu.link_bandwidth", "rate"), 0.03)
	assert.InEpsilon(t, 9e-6, fit.number("gpu.nccl.launch_overhead", "time"), 0.05)
	assert.InEpsilon(t, 1.1e-6, fit.number("gpu.nccl.ll_local_latency", "time"), 0.1)
	assert.Equal(t, "it takes a run on several nodes", fit.key("gpu.nccl.ll_network_latency").Undetermined)

	path := filepath.Join(t.TempDir(), "mine.toml")
	_, err := fit.Save(path, o.Overrides)
	require.NoError(t, err)
	saved, _ := os.ReadFile(path)
	assert.Regexp(t, `(?s)not measured between nodes.*\[machine.gpu\]\ncount = 4  # sourced.*name = "H100 80GB HBM3".*link_bandwidth = "1\d\d[.\d]* GB/s"  # fitted`, string(saved))
	last := fit.Rows[len(fit.Rows)-1]
	result, err := (&model{ctx: t.Context(), kinds: o.Kinds}).result(append(last.Overrides, "machine.preset='"+path+"'"))
	require.NoError(t, err)
	assert.InEpsilon(t, last.After, result.Seconds(), 1e-6)
}

func TestRecoversTheGPUsOfACluster(t *testing.T) {
	testheavy.WholeOnly(t)
	const node = " machine.interfaces=4 machine.gpu.count=4 machine.gpu.nccl.generation=hopper machine.gpu.nccl.ll128_local_latency=2.5us machine.gpu.nccl.simple_local_latency=4us " +
		"machine.gpu.nccl.ll128_network_latency=9us machine.gpu.nccl.simple_network_latency=20us"
	for start, more := range map[string]string{"machine.preset=cluster": node, bareRing: node, "machine.preset=dgx-h100": " machine.gpu.pcie_bandwidth=22.45GB/s"} {
		text := simulatedLogs(t, start+more+knownGPUs+" machine.injection_bandwidth=20GB/s", 4,
			ncclLog{op: "allreduce", nodes: 1, perNode: 4}, ncclLog{op: "allgather", nodes: 1, perNode: 4}, ncclLog{op: "allreduce", nodes: 2, perNode: 4}, ncclLog{op: "allgather", nodes: 3, perNode: 4})
		fit := fitText(t.Context(), t, text, usualOptions(start))
		assert.InEpsilon(t, 150e9, fit.number("gpu.link_bandwidth", "rate"), 0.03, start)
		assert.InEpsilon(t, 20e9, fit.number("injection_bandwidth", "rate"), 0.03, start)
		assert.InEpsilon(t, 9e-6, fit.number("gpu.nccl.launch_overhead", "time"), 0.1, start)
		assert.InEpsilon(t, 7e-6, fit.number("gpu.nccl.ll_network_latency", "time"), 0.1, start)
		assert.Less(t, fit.Errors(true).Median, 0.03, start)
	}
}

func FuzzNCCLTests(f *testing.F) {
	f.Add(ncclText)
	f.Add(ncclLog{"alltoall", 1, 2, true, true}.simple())
	f.Add("# Collective test starting: reduce_perf\n" + strings.ReplaceAll(ncclText, " -1", " -1a:1:1 [0] NCCL INFO NCCL_PROTO set by environment to LL\n"))
	f.Fuzz(func(t *testing.T, text string) {
		data := new(Data)
		problems := data.parse("out.txt", text, nil)
		require.True(t, len(problems) > 0 || len(data.Measurements) > 0)
		for _, m := range data.Measurements {
			if m.gpu != nil {
				require.Positive(t, m.Value)
				require.Positive(t, wholeNumber(byKey(m.Overrides)["job.nodes"]))
				require.True(t, m.gpu.Ranks > 1 && m.gpu.PerNode <= m.gpu.Ranks && m.gpu.PerNode <= m.gpu.Busy, m.gpu)
			}
		}
	})
}

func TestSpareRowsCheckTheFit(t *testing.T) {
	blocks := []int{8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144}
	flat := func(int) float64 { return 100 }
	text := ncclLog{op: "sendrecv", nodes: 16, perNode: 4}.text(blocks, flat) + ncclLog{op: "sendrecv", nodes: 32, perNode: 4}.text(blocks[:1], flat) +
		ncclLog{op: "sendrecv", nodes: 128, perNode: 4}.text(blocks[:1], flat)
	o := usualOptions("machine.preset=cluster")
	o.Keys = []string{"gpu.nccl.launch_overhead"}
	fit := fitText(t.Context(), t, text, o)
	require.Len(t, fit.Rows, 17)
	assert.Equal(t, 10, fit.Errors(false).Rows)
	assert.Equal(t, []bool{false, false, true}, []bool{fit.Rows[0].HeldOut, fit.Rows[15].HeldOut, fit.Rows[16].HeldOut})
	assert.InEpsilon(t, 100e-6, fit.Rows[16].After, 0.05)
	assert.Greater(t, fit.Errors(true).MedianBefore, 0.8)
}
