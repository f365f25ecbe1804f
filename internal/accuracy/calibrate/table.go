package calibrate

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/input/table"
)

// measuredColumns has the metric of each column, by the name that the table gives it whatever its unit.
var measuredColumns = map[string]string{
	"bandwidth_bps": "bandwidth_Bps", "time_s": "time_s", "latency_s": "time_s", "mean_time_s": "mean_time_s",
	"alloc_s": "alloc_s", "load_s": "load_s", "write_s": "write_s", "kernel_s": "kernel_s", "read_s": "read_s", "free_s": "free_s", "cpu_s": "cpu_s",
}

// shortKeys may be named without their table.
var shortKeys = map[string]string{
	"kind": "workload.kind", "size": "workload.size", "bytes": "workload.size", "size_bytes": "workload.size", "op": "workload.op", "algorithm": "workload.algorithm", "window": "workload.window",
	"benchmark": "workload.benchmark", "dpus": "workload.dpus", "tasklets": "workload.tasklets", "elements": "workload.elements", "block_size": "workload.block_size",
	"nodes": "job.nodes", "ranks": "job.ranks", "ranks_per_node": "job.ranks_per_node", "seed": "seed",
	"device": "workload.device", "protocol": "workload.protocol",
	"stripe_count": "machine.storage.stripe_count", "stripe_size": "machine.storage.stripe_size",
}

// otherHeadings are what people call the columns of short keys.
var otherHeadings = map[string]string{
	"length": "size", "len": "size", "message_size": "size", "msg_size": "size", "msgsize": "size", "message_length": "size", "msg_length": "size", "msglen": "size",
	"message": "size", "message_bytes": "size", "nbytes": "size", "#bytes": "size",
	"processes": "ranks", "procs": "ranks", "nprocs": "ranks", "np": "ranks", "ppn": "ranks_per_node",
}

// keyOfColumn returns the key that a column sets, or "". Another heading gives way to a column that has the key's own name.
func keyOfColumn(name string, all []string) string {
	if short := otherHeadings[name]; short != "" && !slices.ContainsFunc(all, func(other string) bool { return cmp.Or(shortKeys[other], other) == shortKeys[short] }) {
		return shortKeys[short]
	} else if strings.Contains(name, ".") {
		return name
	}
	return shortKeys[name]
}

// readTable takes columns that are keys for the settings of a run, and those that are metrics for what it measured.
func (r *reader) readTable(text string) {
	sizes := slices.Concat([]string{"size", "bytes", "block_size", "stripe_size", "workload.size"}, slices.Sorted(maps.Keys(otherHeadings)))
	var ignored ignoredColumns
	anyOnGPUs, otherDevice := false, 0
	err := table.Parse(r.path, text, table.Columns{OneOf: slices.Sorted(maps.Keys(measuredColumns)), Optional: sizes}, func(row *table.Row) {
		if row.Text("status") != "failed" {
			r.readRow(row, &ignored)
			if device := strings.ToLower(row.Text("device")); device == "gpu" {
				anyOnGPUs = true
			} else if device != "" && device != "cpu" {
				otherDevice = cmp.Or(otherDevice, row.Line())
			}
		}
	})
	if err == nil && anyOnGPUs && otherDevice > 0 {
		r.reject(otherDevice-1, "other rows are on GPUs, and the `device` of this one is not understood", "write gpu or cpu")
	} else if err == nil {
		r.checkIgnored(&ignored)
	} else if errors.As(err, &r.problems) && strings.Contains(r.problems[0].Message, "no header") {
		r.problems[0].Message = "this is not output of the OSU or Intel MPI benchmarks, nccl-tests, IOR, mdtest or PrIM, nor a table with a measured column"
		r.problems[0].Remedy = "for a table, begin with a header that gives the unit of what was measured, such as size,time_us, or op,nodes,size,time_s"
	}
}

func (r *reader) readRow(row *table.Row, ignored *ignoredColumns) {
	keys, others, names := map[string]string{}, map[string]string{}, row.Columns()
	var measured []string
	for _, name := range names {
		switch key := keyOfColumn(name, names); {
		case !row.Has(name):
		case measuredColumns[name] != "":
			measured = append(measured, name)
		case (name == "device" || name == "protocol") && !r.isRowOnGPUs(row):
			if name != "device" || !strings.EqualFold(row.Text(name), "cpu") { // it may be the name of an interface, say
				others[excerpt.Of(row.Header(name))] = row.Text(name)
			}
		case name == "device" || name == "protocol":
			keys[key] = strings.ToLower(row.Text(name))
		case key != "" && (keys[key] == "" || key == name):
			keys[key] = settingIn(row, name, key)
		case name == "unit" || name == "units":
			row.Reject("the column `"+name+"` would be passed over", "write each unit in its heading, as in Size (KiB), or in the cell of its number, and remove the column")
		case key == "" && !slices.Contains(names, "run_id"):
			others[excerpt.Of(row.Header(name))] = row.Text(name)
		}
	}
	if measured == nil {
		row.Reject("the row has no measured value", "fill it in, or remove the row")
	}
	kind := r.completeKeys(keys)
	series := strings.TrimSpace(kind + " " + keys["workload.op"] + keys["workload.benchmark"])
	if r.isRowOnGPUs(row) {
		keys["workload.device"], series = "gpu", series+" on GPUs"
	}
	if takesSize := kind == "pingpong" || kind == "stream" || kind == "sendrecv" || kind == "collective" && cmp.Or(keys["workload.op"], r.given["workload.op"]) != "barrier"; takesSize && keys["workload.size"]+r.given["workload.size"] == "" {
		r.lacksSize(row, others)
	}
	var overrides, label []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value := keys[key]
		if strings.Contains(value, ",") && !strings.HasPrefix(value, "[") {
			row.Reject("`"+excerpt.Of(key)+"` has a comma, which may mark decimals or thousands", "write the number without one")
		}
		if overrides = append(overrides, key+"="+value); !slices.Contains([]string{"workload.kind", "workload.op", "workload.benchmark", "workload.device"}, key) {
			label = append(label, excerpt.Of(key[strings.LastIndex(key, ".")+1:]+"="+withoutFolder(value)))
		}
	}
	isTime := func(name string) bool { return measuredColumns[name] == "time_s" }
	for _, name := range measured {
		m := Measurement{Origin: r.origin(row.Line() - 1), Series: series + " " + measuredColumns[name], Label: strings.Join(label, " "), Overrides: overrides, Metrics: []string{measuredColumns[name]}}
		if name != "bandwidth_bps" {
			m.Value = row.Duration(name)
		} else if slices.ContainsFunc(measured, isTime) { // a time and the bandwidth that follows from it are one measurement
			continue
		} else {
			m.Value = float64(row.Rate(name))
		}
		r.add(m)
		ignored.add(m, others)
	}
}

// isRowOnGPUs reports whether a row, or else the user, says so of a workload that can run there.
func (r *reader) isRowOnGPUs(row *table.Row) bool {
	known := func(short string) string {
		return cmp.Or(row.Text(short), row.Text(shortKeys[short]), r.given[shortKeys[short]])
	}
	return strings.EqualFold(known("device"), "gpu") && (known("op") != "" || known("kind") == "collective" || known("kind") == "sendrecv")
}

// lacksSize refuses a row that may have its size in a cell that is empty or in a column that is not understood.
func (r *reader) lacksSize(row *table.Row, others map[string]string) {
	const remedy = "give the size in a column `size`, with any unit as in Size (KiB), or add workload.size=N for all rows"
	names := row.Columns()
	if slices.ContainsFunc(names, func(name string) bool { return keyOfColumn(name, names) == "workload.size" }) {
		row.Reject("the row has no size", remedy)
	} else if unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(others)), isAboutRepeats); len(unknown) > 0 {
		row.Reject("the table has no column `size`, and its column `"+unknown[0]+"` is not understood", remedy)
	} else {
		r.note("the rows have no size, so the workload's default is taken; add workload.size=N if that is wrong")
	}
}

// withoutFolder keeps this computer's paths out of a label, which may end up in the machine file.
func withoutFolder(value string) string {
	if filepath.IsAbs(value) {
		return filepath.Base(value)
	}
	return value
}

// settingIn returns a cell with a decimal point. The short keys that are numbers are all counts or sizes.
func settingIn(row *table.Row, column, key string) string {
	read := row.Decimal
	if slices.Contains(slices.Collect(maps.Values(shortKeys)), key) {
		read = row.Whole
	}
	text, _ := read(column)
	return text
}

// completeKeys gives a row its kind of workload and its job.
func (r *reader) completeKeys(keys map[string]string) (kind string) {
	known := func(key string) string { return cmp.Or(keys[key], r.given[key]) }
	switch kind = known("workload.kind"); {
	case kind != "":
	case known("workload.benchmark")+known("workload.dpus") != "":
		kind = "pim"
	case known("workload.op") != "":
		kind = "collective"
	case known("workload.window") != "":
		kind = "stream"
	default:
		kind = "pingpong"
		r.note("the rows are taken to be one-way times of a ping-pong; add workload.kind=NAME if not")
	}
	if keys["workload.kind"] = kind; kind == "pim" {
		delete(keys, "job.nodes")
		delete(keys, "job.ranks")
	} else if known("job.nodes")+known("job.ranks") == "" && (kind == "pingpong" || kind == "stream") {
		keys["job.nodes"] = "2"
	}
	return kind
}
