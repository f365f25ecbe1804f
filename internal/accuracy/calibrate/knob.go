package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A knob is keys that are fitted by one factor. Most have one key.
type knob struct {
	name string
	keys []fittedKey
}

type fittedKey struct {
	name, kind string
	start      float64
	// written is the key's value on the machine that the fit starts from.
	written string
}

// units gives a value in its base unit a unit that reads well. A key that is zero or unlimited starts at usual.
var units = map[string]struct {
	suffix      string
	size, usual float64
	parse       func(string) float64
}{
	"time":      {" us", 1e-6, 1e-6, func(s string) float64 { t, _ := sim.ParseTime(s); return t.Seconds() }},
	"rate":      {" GB/s", 1e9, 1e10, func(s string) float64 { r, _ := sim.ParseRate(s); return float64(r) }},
	"frequency": {" MHz", 1e6, 350e6, func(s string) float64 { f, _ := sim.ParseFrequency(s); return float64(f) }},
	"size":      {" B", 1, 4096, func(s string) float64 { b, _ := sim.ParseBytes(s); return float64(b) }},
	"number":    {"", 1, 0.1, func(s string) float64 { n, _ := strconv.ParseFloat(s, 64); return n }},
	"integer":   {"", 1, 1, func(s string) float64 { n, _ := strconv.ParseFloat(s, 64); return n }},
}

// at returns the key's value at some factor of its start, as a scenario would give it.
func (k fittedKey) at(factor float64) string {
	const digits = 6
	u := units[k.kind]
	value := k.start * factor / u.size
	if k.kind == "size" || k.kind == "integer" {
		return fmt.Sprintf("%.0f%s", value, u.suffix)
	} else if k.kind == "time" {
		value = max(value, 1e-6) // a picosecond
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + u.suffix
}

func (k knob) overrides(logFactor float64) (overrides []string) {
	for _, key := range k.keys {
		overrides = append(overrides, key.name+"="+key.at(math.Exp(logFactor)))
	}
	return overrides
}

// newKnobs reads names such as send_overhead, or several joined by +.
func newKnobs(names []string, point *scenario.Point) (knobs []knob, err error) {
	var choices, taken []string
	for _, d := range point.Declarations() {
		if name, ofMachine := strings.CutPrefix(d.Name, "machine."); ofMachine && units[d.Type].parse != nil {
			choices = append(choices, name)
		}
	}
	for _, joined := range names {
		var k knob
		for name := range strings.SplitSeq(joined, "+") {
			name = strings.TrimPrefix(strings.TrimSpace(name), "machine.")
			problem := settings.Problem{Origin: settings.Origin{Argument: "--fit " + joined}}
			if slices.Contains(taken, name) {
				problem.Message, problem.Remedy = fmt.Sprintf("`%s` is named twice", name), "name it once"
			} else if nearest, near := settings.Nearest(name, choices); !slices.Contains(choices, name) {
				if problem.Message, problem.Remedy = fmt.Sprintf("the machine has no number `%s` to fit", name), "its numbers are "+strings.Join(choices, ", "); near {
					problem.Remedy = fmt.Sprintf("did you mean `%s`?", nearest)
				}
			}
			if problem.Message != "" {
				return nil, settings.Problems{problem}
			}
			written, declared, _ := point.Value("machine." + name)
			key := fittedKey{declared.Name, declared.Type, units[declared.Type].parse(written), written}
			if key.start <= 0 {
				key.start = units[key.kind].usual
			}
			k.keys, k.name, taken = append(k.keys, key), strings.TrimPrefix(k.name+"+"+name, "+"), append(taken, name)
		}
		knobs = append(knobs, k)
	}
	return knobs, nil
}

// usualKeys are those that the benchmarks of some runs bear on.
func usualKeys(runs []run, measurements []Measurement) (names []string) {
	add := func(more ...string) {
		names = append(names, slices.DeleteFunc(more, func(name string) bool { return slices.Contains(names, name) })...)
	}
	for _, r := range runs {
		p := r.point.Platform
		if !p.HasNetwork() {
			continue
		}
		if len(p.Job.Nodes()) > 1 {
			rates := "injection_bandwidth"
			if p.Spec.TransferBandwidth != sim.Unlimited {
				rates += "+transfer_bandwidth"
			}
			if p.Spec.DuplexBandwidth != sim.Unlimited {
				rates += "+duplex_bandwidth"
			}
			add("send_overhead+receive_overhead", rates, "rendezvous_overhead", "interface_latency")
		}
		if add("eager_copy_bandwidth", "handshake_overhead"); p.Job.Ranks() > len(p.Job.Nodes()) {
			add("local_overhead", "memory_bandwidth")
		}
		if op, _, _ := r.point.Value("workload.op"); strings.Contains(op, "reduce") {
			add("reduce_bandwidth")
		}
	}
	if !slices.ContainsFunc(runs, func(r run) bool { return r.point.Kind.Name == "stream" }) {
		// Only a stream tells a sender's own time from latency.
		names = slices.DeleteFunc(names, func(name string) bool { return name == "rendezvous_overhead" || name == "interface_latency" })
	}
	byMetric := map[string]string{
		"write_s": "write_bandwidth", "read_s": "read_bandwidth", "kernel_s": "frequency", "cpu_s": "host_operation_time",
		"alloc_s": "alloc_time_per_rank", "load_s": "wram_byte_time", "free_s": "free_time_per_rank",
	}
	for _, m := range measurements {
		if len(m.Metrics) > 1 {
			add("write_overhead+read_overhead")
		} else if key := byMetric[m.Metrics[0]]; key != "" {
			add(key)
		}
	}
	return names
}
