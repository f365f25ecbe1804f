package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"hpcsim/analysis"
	"hpcsim/internal/base/device"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study/explain"
	"hpcsim/sim"
)

// observeFlags ask for a timeline.
type observeFlags struct {
	ranks, trace, traceLimit string
	limit                    sim.Bytes
}

func (o *observeFlags) declare(flags *pflag.FlagSet, withTrace bool) {
	flags.StringVar(&o.ranks, "ranks", "", "the ranks, or DPUs, of a timeline, as a `LIST` such as 0-3,512 (default: a dozen ranks, or DPU 0)")
	if withTrace {
		flags.StringVar(&o.trace, "trace", "", "write a timeline of one run to `FILE`, for ui.perfetto.dev")
		flags.StringVar(&o.traceLimit, "trace-limit", "32MB", "the `SIZE` at which the trace is cut")
	}
}

func (o *observeFlags) given() bool { return o.ranks != "" || o.trace != "" }

// fitsRecording reports whether a study is one run that is small enough to observe unasked.
func fitsRecording(plan *scenario.Plan) bool { return plan.Len() == 1 && plan.Memory(0) <= sim.GB }

// options returns nil if nothing is to be observed.
func (o *observeFlags) options(plan *scenario.Plan, anyway bool) (*record.Options, error) {
	const bytesInSlice, usualTracks = 100, 12
	options := &record.Options{MaxSlices: record.SlicesInPicture}
	if !o.given() && anyway {
		return options, nil
	} else if !o.given() {
		return nil, nil
	} else if plan.Len() > 1 {
		argument := "--ranks " + o.ranks
		if o.trace != "" {
			argument = "--trace " + o.trace
		}
		return nil, badArgument(argument, fmt.Sprintf("a timeline is of one run, and the sweep has %d", plan.Len()), "give each swept key one value, or pick a run with `hpcsim explain --run N`")
	}
	var err error
	if options.Chosen, err = o.chosen(plan); err != nil || o.trace == "" {
		return options, err
	} else if o.limit, err = sim.ParseBytes(o.traceLimit); err != nil || o.limit < sim.KB || o.limit > sim.GB {
		return nil, badArgument("--trace-limit "+o.traceLimit, "this is not a size from 1 kB to 1 GB", "give it with its unit, as in --trace-limit 100MB")
	} else if plan.Reads(o.trace) {
		return nil, overwritesInput("--trace " + o.trace)
	} else if !canHoldFile(o.trace) {
		return nil, badArgument("--trace "+o.trace, "a file cannot be written there", "name a file in a folder that exists")
	}
	// One track may have several times its even share.
	options.MaxSlices = int(o.limit/bytesInSlice)/max(len(options.Chosen)/usualTracks, 1) + 1
	return options, nil
}

func canHoldFile(path string) bool {
	folder, err := os.Stat(filepath.Dir(path))
	file, missing := os.Stat(path)
	return err == nil && folder.IsDir() && (missing != nil || !file.IsDir())
}

var rankRange = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:(?:-|\.\.)\s*(\d{1,9})\s*)?$`)

// choosable returns what --ranks chooses among: the ranks, or the devices that a lone rank drives.
func choosable(point *scenario.Point) (count int, things string) {
	ranks := point.Platform.Job.Ranks()
	if point.Kind.AlsoOnServers && point.Platform.HasNetwork() {
		return ranks, "ranks"
	} else if point.Kind.AlsoOnServers { // which may allocate any number
		return point.Platform.PIM.DPUs(), device.DPU.Name
	}
	for _, kind := range device.Kinds() {
		if written, _, used := point.Value(kind.CountKey); used && ranks == 1 {
			count, _ = sim.ParseCount(written)
			return count, kind.Name
		}
	}
	return ranks, "ranks"
}

func (o *observeFlags) chosen(plan *scenario.Plan) (chosen []int, err error) {
	const mostChosen = 4096
	if o.ranks == "" {
		return nil, nil
	}
	point, _ := plan.Point(0)
	count, things := choosable(point)
	for word := range strings.SplitSeq(o.ranks, ",") {
		ends := rankRange.FindStringSubmatch(word)
		if ends == nil {
			return nil, badArgument("--ranks "+o.ranks, fmt.Sprintf("%q is not a number or a range", word), "write it like --ranks 0-3,512")
		}
		first, _ := strconv.Atoi(ends[1])
		last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
		if first > last || last >= count || len(chosen)+last-first >= mostChosen {
			return nil, badArgument("--ranks "+o.ranks, fmt.Sprintf("the run has %s 0 to %d", things, count-1), fmt.Sprintf("choose at most %d of those", mostChosen))
		}
		for rank := first; rank <= last; rank++ {
			chosen = append(chosen, rank)
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

func (o *observeFlags) writeTrace(stderr io.Writer, s *analysis.Study) error {
	recording := s.Outcomes[0].Recording
	if o.trace == "" || recording == nil {
		return nil
	}
	file, err := os.Create(o.trace)
	if err != nil {
		return fmt.Errorf("the trace was not saved: %w", err)
	}
	cutAt, cut, err := explain.WriteTrace(file, recording, o.limit)
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("the trace was not saved: %w", err)
	} else if cut {
		fmt.Fprintf(stderr, "note: the trace is cut at virtual time %v; choose fewer --ranks, or raise --trace-limit\n", cutAt)
	}
	fmt.Fprintf(stderr, "wrote %s; open it at ui.perfetto.dev\n", o.trace)
	return nil
}
