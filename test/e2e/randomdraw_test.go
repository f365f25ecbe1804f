package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/scenario/reference"
	"hpcsim/machine/platform"
	"hpcsim/scenarios"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// drawnKeys are a scenario, as the command line would give it.
type drawnKeys map[string]string

func (k drawnKeys) arguments() (arguments []string) {
	for _, key := range slices.Sorted(maps.Keys(k)) {
		arguments = append(arguments, key+"="+k[key])
	}
	return arguments
}

func (k drawnKeys) dropTable(prefix string) {
	maps.DeleteFunc(k, func(key, _ string) bool { return strings.HasPrefix(key, prefix) })
}

// valuesOfType has edges, primes and usual values. Those outside a key's range are not drawn.
var valuesOfType = map[string]string{
	"integer":   "0 1 1 2 2 3 4 5 7 8 13",
	"number":    "0 0.01 0.25 0.5 1 2 3.7",
	"boolean":   "true false",
	"time":      "0s 1ps 40ns 1.3us 100us 1ms",
	"rate":      "50MB/s 1GB/s 1.8GB/s 100GB/s unlimited",
	"frequency": "1MHz 267MHz 1GHz",
	"power":     "0W 14W",
	"size":      "0 1 7 8 32 61 128", // times the scenario's unit, so that no buffer is tiny beside its data
}

// valuesOfKey is for text, and for numbers whose type's values would seldom be valid. A key goes by the last part of its name.
var valuesOfKey = map[string]string{
	"dims": "[1] [2] [13] [3,3] [4,1,3] [2,3,2] [4,4] [2,2,2,2,2]", "groups": "1 2 3 5", "chassis": "1 2 3", "routers": "1 2 3",
	"nodes_per_router": "1 2 3", "levels": "1 2 3", "radix": "2 4 6 8", "ranks_per_node": "1 2 3 4",
	"edges":   "[[0,1]] [[0,s],[1,s],[2,s],[3,t],[4,t],[s,t,1GB/s]] [[0,1],[1,2],[2,3],[3,4],[4,5],[5,6],[6,0],[1,4]]",
	"mapping": "block cyclic random TA TAB BAT TABCDE EDCBAT", "tier": "auto ddr mcdram ssd name", "which": "0 1 [0,2] 0-1 1>0",
	"tree": `flat b:2^2 b:3x2 k:2@5 "g:3:0,2"`, "aggregators": "1 2 3 7 64", "dpus": "1 2 3 7 65", "tasklets": "1 2 3 11 16 24",
	"elements": "1 2 17 64 257 1000 2053", "query_length": "2 3 16 64 64", "rows": "1 2 7 65", "cols": "1 2 7 65", "speed": "0 0.01 0.5 1",
	"series_column": "1", "query_column": "1", "pause": "1ms 10ms", "share": "0 0.01 0.25", "count": "0 1 2", "segments": "1 2 3",
	"flops": "1e6 1e9 3.7e12", "warmup": "0 1", "repetitions": "1 2", "dumps": "1 2 3", "iterations": "1 2 3 5", "every": "1 1 2 3", "base_ranks": "1 2 7", "particles_per_rank": "0 1 3 7",
	"max_packet_hops": "1e8 1e9", "links": "[0-1] [0-1x2,1-2]",
	"layers": "2 4", "hidden": "8 24", "heads": "2 4", "batch": "168 192", "sequence": "1 7 64", "vocabulary": "0 13", "tensor": "1 2", "pipeline": "1 2", "micro_batch": "1 2 3",
}

// networkModels are dealt to the scenarios of a workload, and each must run.
var networkModels = []string{"flow", "packet", "auto"}

// mainChoices are given in every scenario, and each of their choices must run.
var mainChoices = []string{"workload.benchmark", "workload.method", "workload.strategy", "workload.op"}

// alwaysGiven are the keys without which a scenario is invalid, or large, or has a single node.
var alwaysGiven = strings.Fields(`benchmark method strategy op dims groups routers radix edges time size bytes_per_rank particles_per_rank
	elements query_length dpus events pause speed layers hidden heads batch sequence vocabulary`)

// writeInputs returns small files by the keys that can name them, after the workload's name where those differ.
func writeInputs(t *testing.T) map[string][]string {
	const profile = "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n\"main\" 1 1 5 9 0 GROUP=\"A\"\n\"f%d\" 2 0 4 4 0 GROUP=\"A\"\n0 aggregates\n0 userevents\n"
	const ring = "%[1]d compute 1e4\n%[1]d isend %[2]d 0 70000\n%[1]d recv %[3]d 0 70000\n%[1]d waitall\n%[1]d allreduce 100 10\n%[1]d alltoall 3 3\n%[1]d bcast 0\n"
	var series string
	for i := range 200 {
		series += fmt.Sprintln(float64(i*i%37) / 4)
	}
	folder, files := t.TempDir(), map[string][]string{}
	write := func(name, text string) string {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		return path
	}
	for key, texts := range map[string][]string{
		"flows file":       {"src,dst,bytes,start_s\n0,1,0,0\n1,0,1000000,1e-6\n1,1,7,0\n0,1,4099,0\n"},
		"aggregation file": {"rank,offset,bytes\n0,100,7\n0,0,0\n0,3,61\n", "rank,offset,bytes\n1,0,13\n0,4099,64\n1,13,1\n"},
		"replay file": {
			"0 compute 1e6\n", fmt.Sprintf(ring, 0, 1, 2) + fmt.Sprintf(ring, 1, 2, 0) + fmt.Sprintf(ring, 2, 0, 1),
			"num_ranks 2\nrank 0 {\na: calc 500\nb: send 4096b to 1 tag 7\nb requires a\n}\nrank 1 {\nc: recv 4096b from -1 tag -1\n}\n",
			"0 send 1 0 8\n1 recv 0 0 8\n",
		},
		"series": {series}, "query": {"1\n5\n2.5\n9\n", "1\n4\n"},
		"matrix":       {"3 3 3\n1 2 1.5\n2 1 -1\n3 3 2\n", "1 1 0\n"},
		"mapping_file": {"1\n0\n", "0\n0\n2\n"}, "topology_file": {"a:0 => b:0 c:0 ;\n"},
	} {
		for i, text := range texts {
			files[key] = append(files[key], write(fmt.Sprint(key, i), text))
		}
	}
	for rank := range 3 {
		write(fmt.Sprintf("profile.%d.0.0", rank), fmt.Sprintf(profile, rank%2))
	}
	files["profiles"] = []string{folder}
	return files
}

// A drawer makes random scenarios from the declarations of the keys.
type drawer struct {
	*rand.Rand
	sections []reference.Section
	files    map[string][]string
	decks    map[string][]string

	// Of the present scenario: what its sizes are multiples of, and how to draw each of the keys that it must have again.
	unit   int
	redraw map[string]func() string
}

func newDrawer(random *rand.Rand, sections []reference.Section, files map[string][]string) *drawer {
	return &drawer{Rand: random, sections: sections, files: files, decks: map[string][]string{}}
}

func (d *drawer) section(heading string) []settings.Declaration {
	return d.sections[slices.IndexFunc(d.sections, func(s reference.Section) bool { return s.Heading == heading })].Keys
}

func (d *drawer) pick(values ...string) string { return values[d.IntN(len(values))] }

// deal goes through all the values before it repeats one, so that few scenarios cover them.
func (d *drawer) deal(deck string, values []string) string {
	if len(d.decks[deck]) == 0 {
		d.decks[deck] = slices.Clone(values)
		d.Shuffle(len(values), func(i, j int) { d.decks[deck][i], d.decks[deck][j] = d.decks[deck][j], d.decks[deck][i] })
	}
	value := d.decks[deck][0]
	d.decks[deck] = d.decks[deck][1:]
	return value
}

func lastPart(key string) string { return key[strings.LastIndex(key, ".")+1:] }

func inRange(key settings.Declaration, value string) bool {
	number := func(text string) float64 {
		if size, err := sim.ParseBytes(text); err == nil {
			return float64(size)
		} else if time, err := sim.ParseTime(text); err == nil {
			return time.Seconds()
		}
		n, _ := strconv.ParseFloat(text, 64)
		return n
	}
	return (key.Least == "" || number(value) >= number(key.Least)) && (key.Most == "" || number(value) <= number(key.Most))
}

// value returns "" for text or a file that has no values here.
func (d *drawer) value(key settings.Declaration, workload string) string {
	name := lastPart(key.Name)
	if item, isList := strings.CutPrefix(key.Type, "list of "); isList && valuesOfKey[name] == "" {
		key.Type = item
		items := make([]string, 1+d.IntN(3))
		for i := range items {
			items[i] = d.value(key, workload)
		}
		return "[" + strings.Join(items, ",") + "]"
	} else if key.Choices != nil {
		return d.deal(workload+key.Name, key.Choices)
	}
	values := strings.Fields(cmp.Or(valuesOfKey[name], valuesOfType[key.Type]))
	if key.Type == "size" {
		for i, value := range values {
			n, _ := strconv.Atoi(value)
			values[i] = strconv.Itoa(n * d.unit)
		}
	}
	if key.Type == settings.PathType {
		values = slices.Concat(d.files[name], d.files[workload+" "+name])
	} else if valuesOfKey[name] == "" {
		values = slices.DeleteFunc(values, func(value string) bool { return !inRange(key, value) })
	}
	if len(values) == 0 {
		return key.Least
	}
	return d.pick(values...)
}

// draw sets a share of the keys that start with from, under the name that starts with to.
func (d *drawer) draw(keys drawnKeys, declared []settings.Declaration, from, to, workload string, share float64) {
	for _, key := range declared {
		rest, inside := strings.CutPrefix(key.Name, from)
		name, always := to+strings.ReplaceAll(rest, "NAME", "name"), slices.Contains(alwaysGiven, rest) || workload == "replay" && rest == "file"
		if _, set := keys[name]; set || !inside || !always && d.Float64() >= share {
			continue
		}
		if value := d.value(key, workload); value != "" {
			if keys[name] = value; always {
				d.redraw[name] = func() string { return d.value(key, workload) }
			}
		}
	}
}

// repair leaves out a key that was refused, or draws it again if it is needed.
func (d *drawer) repair(keys drawnKeys, key string) {
	if redraw := d.redraw[key]; redraw != nil {
		keys[key] = redraw()
	} else if table := strings.SplitAfterN(key, ".", 3); table[0] == "fault." || table[0] == "other_job." {
		keys.dropTable(table[0] + table[1])
	} else if strings.HasPrefix(key, "machine.partitions.") {
		keys.dropTable("machine.partitions.")
	} else if key == "workload.kind" || key == "workload.pattern" && keys[key] == "" { // the job does not suit it
		d.jobSize(keys, "job.")
		delete(keys, "job.ranks_per_node")
	} else if (key == "job.rank_nodes" || key == "job.mapping_file") && keys["workload.kind"] != "replay" {
		delete(keys, key)
		d.jobSize(keys, "job.") // or else it would take the whole machine
	} else {
		delete(keys, key)
	}
}

// machines returns the argument for each preset and each kind that can run a workload.
func (d *drawer) machines(kind workloads.Kind) (arguments []string) {
	for _, preset := range scenarios.Presets.Names() {
		if strings.HasPrefix(preset, "upmem") == kind.UsesDPUs {
			arguments = append(arguments, "machine.preset="+preset)
		}
	}
	for _, bare := range platform.Kinds() {
		if (bare == "pim") == kind.UsesDPUs {
			arguments = append(arguments, "machine.kind="+bare)
		}
	}
	return arguments
}

func (d *drawer) machine(keys drawnKeys, kind workloads.Kind) {
	key, value, _ := strings.Cut(d.deal("machine", d.machines(kind)), "=")
	shared, share := d.section("Every machine with a network"), 0.02
	if keys[key] = value; key == "machine.kind" {
		d.draw(keys, d.section("Machine `"+value+"`"), "machine.", "machine.", "", 0.25)
		share = 0.15
	} else if !kind.UsesDPUs && d.IntN(2) == 0 {
		keys["machine.routing"] = d.pick("adaptive", "adaptive", "minimal", "valiant", "deterministic", "dimension-order")
	}
	if kind.UsesDPUs {
		return
	}
	withDPUs := kind.Name == "pim-search" || d.IntN(20) == 0
	withGPUs := kind.Name == "llm-training" || kind.UsesGPUs != nil && d.IntN(3) == 0
	if withGPUs {
		keys["machine.gpu.count"] = d.pick("1", "2", "3", "4")
		d.draw(keys, shared, "machine.gpu.", "machine.gpu.", "", 0.2)
	}
	if kind.Name != "llm-training" && kind.UsesGPUs != nil {
		keys["workload.device"] = map[bool]string{false: "cpu", true: "gpu"}[withGPUs]
	}
	d.draw(keys, slices.DeleteFunc(slices.Clone(shared), func(key settings.Declaration) bool {
		return key.Name == "machine.preset" || key.Name == "machine.kind" || strings.HasPrefix(key.Name, "machine.gpu.") || strings.HasPrefix(key.Name, "machine.pim.") && !withDPUs
	}), "machine.", "machine.", "", share)
	if withDPUs {
		keys["machine.pim.dpu_ranks"] = "4"
	}
}

func (d *drawer) jobSize(keys drawnKeys, table string) {
	delete(keys, table+"nodes")
	delete(keys, table+"ranks")
	key, size := table+d.pick("nodes", "ranks"), func() string { return d.pick("1", "2", "2", "3", "4", "6", "7", "8") }
	if keys[key] = size(); table == "job." {
		d.redraw[key] = size
	}
}

// job draws a workload, and where it runs.
func (d *drawer) job(keys drawnKeys, workload, workloadTable, jobTable string) {
	declared := d.section("Workload `" + workload + "`")
	keys[workloadTable+"kind"] = workload
	isPhase := func(key settings.Declaration) bool { return strings.HasPrefix(key.Name, "workload.phase.") }
	d.draw(keys, slices.DeleteFunc(slices.Clone(declared), isPhase), "workload.", workloadTable, workload, 0.3)
	for i := 1; i <= 4 && slices.ContainsFunc(declared, isPhase) && (i == 1 || d.IntN(4) > 0); i++ {
		kind, table := d.deal("phase", []string{"serial", "parallel", "halo", "collective", "checkpoint"}), fmt.Sprint(workloadTable, "phase.", i, ".")
		keys[table+"kind"] = kind
		d.draw(keys, declared, "workload.phase."+strings.ToUpper(kind)+".", table, workload, 0.3)
	}
	if keys[workloadTable+"domain"] != "" {
		delete(keys, workloadTable+"size")
	}
	if workload == "pim" {
		return
	}
	d.draw(keys, d.section("The job on a network"), "job.", jobTable, "", 0.2)
	d.jobSize(keys, jobTable)
	if d.IntN(2) == 0 || workload == "replay" {
		delete(keys, jobTable+"mapping_file")
		delete(keys, jobTable+"rank_nodes")
	}
	listed := keys[jobTable+"mapping_file"]+keys[jobTable+"rank_nodes"] != ""
	if listed {
		keys[jobTable+"ranks_per_node"] = "3"
	}
	if workload == "replay" || listed { // which give the size
		delete(keys, jobTable+"nodes")
		delete(keys, jobTable+"ranks")
	}
}

func (d *drawer) surroundings(keys drawnKeys) {
	declared := d.section("Faults, noise and other jobs")
	d.draw(keys, d.section("The job on a network"), "model.", "model.", "", 0.2)
	if d.IntN(4) == 0 {
		d.draw(keys, declared, "noise.", "noise.", "", 0.7)
	}
	for i := 1; i <= 2 && d.IntN(3) == 0; i++ {
		table, how := fmt.Sprint("fault.", i, "."), d.pick("which", "count", "share")
		d.draw(keys, slices.DeleteFunc(slices.Clone(declared), func(key settings.Declaration) bool {
			return !slices.Contains([]string{"kind", "speed", "at", how}, lastPart(key.Name))
		}), "fault.1.", table, "", 1)
		if keys[table+"kind"] == "link" && keys["machine.preset"] != "" && d.IntN(4) > 0 { // going through a preset's links is slow
			keys.dropTable(table)
		}
	}
	kinds := declared[slices.IndexFunc(declared, func(key settings.Declaration) bool { return key.Name == "other_job.1.workload.kind" })].Choices
	for i := 1; i <= 2 && d.IntN(3) == 0; i++ {
		table := fmt.Sprint("other_job.", i, ".")
		d.job(keys, d.deal("other job", kinds), table+"workload.", table)
	}
}

// scenario draws one with two seeds.
func (d *drawer) scenario(kind workloads.Kind) drawnKeys {
	keys := drawnKeys{"seed": fmt.Sprint(d.IntN(100), ",", 100+d.IntN(100))}
	d.unit, d.redraw = []int{1, 8, 8, 32 << 10}[d.IntN(4)], map[string]func() string{}
	if !kind.UsesDPUs {
		keys["model.network"] = d.deal("model", networkModels)
	}
	byPackets := keys["model.network"] == "packet"
	if byPackets {
		d.unit = min(d.unit, 64) // its work grows with the bytes
	}
	if d.machine(keys, kind); byPackets && keys["machine.kind"] != "" && keys["machine.packet_size"] == "" {
		keys["machine.packet_size"] = d.pick("64", "512", "4096")
	}
	if d.job(keys, kind.Name, "workload.", "job."); !kind.UsesDPUs {
		d.surroundings(keys)
	}
	return keys
}
