package aggregation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/mpiio"
)

// followHints is the method of a program's files unless someone names another.
const followHints method = "auto"

// programKeys are what a scenario says about the files of a user's program.
type programKeys struct {
	strategies []Strategy
	read       *fileSettings
	given      map[string]settings.Value
}

// fileSettings are those of one file, from its hints and the scenario's keys.
type fileSettings struct {
	workload
	// joinsCalls says that TAPIOCA is told of all the writes up to the next sync at once.
	joinsCalls bool

	hints       mpiio.Hints // as the program gave them
	drivers     map[storage.Direction]*driver
	buffersSet  bool
	sieveBuffer map[storage.Direction]sim.Bytes // of an independent call; 0 if it does not sieve
}

func init() { mpiio.ReadSettings = readProgramKeys }

func readProgramKeys(keys *settings.Table, extra []mpiio.Strategy) mpiio.Settings {
	k := &programKeys{strategies: Strategies(), given: map[string]settings.Value{}}
	for _, strategy := range extra {
		k.strategies = append(k.strategies, strategy.(Strategy))
	}
	k.read = readFileSettings(keys, k.strategies)
	for _, name := range keys.GivenKeys() {
		k.given[name], _ = keys.Peek(name)
	}
	return k
}

func readFileSettings(keys *settings.Table, strategies []Strategy) *fileSettings {
	s := new(fileSettings)
	s.method = settings.Choice("method", "how collective calls reach the file; auto is tapioca if a strategy is named, and otherwise does as ROMIO would", followHints, tapioca, mpiIO, independent).Default(followHints).Read(keys)
	s.options, s.workload.hints = readOptions(keys, strategies), readHints(keys)
	s.deferredOpen = settings.Bool("deferred_open", "whether a rank opens a file only once it has to access it, as aggregators do").Default(false).Read(keys)
	s.joinsCalls = settings.Bool("join_calls", "tapioca: whether the collective writes up to the next sync or close are declared and written as one").Default(false).Read(keys)
	if s.method == followHints && keys.Given("strategy") {
		s.method = tapioca
	}
	s.buffersSet = keys.Given("buffer_size")
	return s
}

var keysOfTAPIOCA = []string{"variant", "weights", "election_comm", "domains", "pipelining", "join_calls"}

func (k *programKeys) Check(keys *settings.Table, p *platform.Platform) {
	s := k.read
	switch s.method {
	case tapioca:
		s.noteUnusedByElections(keys)
	case independent:
		keys.Unused("on independent I/O", "strategy", "aggregators", "buffer_size", "tier", "data_sieving", "size_exchange")
	case mpiIO:
		if _, isRing := s.options.Strategy.(bridgeRing); !isRing {
			keys.Unused("on mpi-io, unless it is bridge-ring", "strategy")
		}
	}
	if s.method == mpiIO || s.method == independent {
		keys.Unused("unless the method is tapioca", keysOfTAPIOCA...)
	}
	if len(k.given) > 0 {
		s.checkBuffers(keys, p)
	}
}

// ownHintPrefix turns the name of any key into that of a hint.
const ownHintPrefix = "hpcsim_"

// keyOfHint returns the key and the value that a hint stands for, if any.
func keyOfHint(hint, value string) (key, keyValue string, found bool) {
	switch hint {
	case "cb_nodes":
		return "aggregators", value, true
	case "cb_buffer_size":
		return "buffer_size", value, true
	case "romio_no_indep_rw":
		return "deferred_open", value, true
	case "romio_ds_write":
		return "data_sieving", strings.NewReplacer("enable", "on", "disable", "off", "automatic", "auto").Replace(strings.ToLower(value)), true
	}
	key, found = strings.CutPrefix(hint, ownHintPrefix)
	return key, value, found
}

// ignoredHints are those that would change the time on a real machine, with what to do instead.
var ignoredHints = map[string]string{
	"striping_factor": "set machine.storage.stripe_count", "striping_unit": "set machine.storage.stripe_size",
	"cb_config_list": "set workload.io.aggregators", "cray_cb_nodes_multiplier": "set workload.io.aggregators", "bg_nodes_pset": "set workload.io.aggregators",
}

// settingsFor applies hints and then the keys. As in MPI, a hint that cannot be used is no error.
func (k *programKeys) settingsFor(hints mpiio.Hints, p *platform.Platform, note func(string)) *fileSettings {
	document, _ := settings.ParseTOML("", "")
	for name, value := range k.given {
		document.Set(name, value)
	}
	s, _ := k.readDocument(document, p)
	// Our own hints come first, and so override ROMIO's. The method comes before all, since the others' limits depend on it.
	precedence := func(hint string) int {
		return number(hint != ownHintPrefix+"method") + number(!strings.HasPrefix(hint, ownHintPrefix))
	}
	for _, hint := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(hints))), func(a, b string) int { return precedence(a) - precedence(b) }) {
		if remedy, ignored := ignoredHints[hint]; ignored {
			note(fmt.Sprintf("the hint %s was ignored; %s instead", hint, remedy))
		}
		key, text, found := keyOfHint(hint, hints[hint])
		if _, overridden := document.Get(key); !found || overridden {
			continue
		}
		document.Set(key, settings.Value{}.Parsed(strings.TrimSpace(text)))
		if with, problem := k.readDocument(document, p); problem == "" {
			s = with
		} else {
			document.Delete(key)
			note(settings.Printable(fmt.Sprintf("the hint %s was ignored: %s", hint, problem)))
		}
	}
	s.hints = hints
	s.chooseDrivers(p)
	return s
}

func number(truth bool) int {
	if truth {
		return 1
	}
	return 0
}

func (k *programKeys) readDocument(document *settings.Document, p *platform.Platform) (s *fileSettings, problem string) {
	keys := settings.NewTable(document)
	s = readFileSettings(keys, k.strategies)
	s.checkBuffers(keys, p)
	keys.RejectUnknown()
	if problems, ok := keys.Err().(settings.Problems); ok {
		problem = strings.TrimSuffix(problems[0].Message+"; "+problems[0].Remedy, "; ")
	}
	return s, problem
}

// ROMIO's buffers for sieving in an independent call, and the hints that set them.
var sieveDefaults = map[storage.Direction]struct {
	hint string
	size sim.Bytes
}{storage.Reading: {"ind_rd_buffer_size", 4 * sim.MiB}, storage.Writing: {"ind_wr_buffer_size", 512 * sim.KiB}}

func (s *fileSettings) chooseDrivers(p *platform.Platform) {
	_, s.workload.hints.bridgeRing = s.options.Strategy.(bridgeRing)
	s.drivers, s.sieveBuffer = map[storage.Direction]*driver{}, map[storage.Direction]sim.Bytes{}
	for direction, buffer := range sieveDefaults {
		d := chooseDriver(s.workload.hints, direction, p.Storage, p.MPI.Library)
		sieves := d.sieves
		if direction == storage.Reading {
			sieves = s.switchedOn("romio_ds_read", !d.isCrays)
		}
		if size, err := strconv.ParseInt(s.hints[buffer.hint], 10, 32); err == nil && size > 0 {
			buffer.size = sim.Bytes(size)
		}
		if s.drivers[direction] = d; sieves && s.method != independent {
			s.sieveBuffer[direction] = buffer.size
		}
	}
}

// switchedOn reads one of ROMIO's hints whose values are enable, disable and automatic.
func (s *fileSettings) switchedOn(hint string, automatically bool) bool {
	value := strings.ToLower(s.hints[hint])
	return value == "enable" || value != "disable" && automatically
}

func (f *programFile) Hints() mpiio.Hints {
	s := f.settings
	choice := func(on bool) string { return [...]string{"disable", "enable"}[number(on)] }
	hints := mpiio.Hints{
		"cb_buffer_size": fmt.Sprint(int64(s.options.BufferSize)), "cb_nodes": fmt.Sprint(s.options.Aggregators),
		"romio_no_indep_rw": fmt.Sprint(s.deferredOpen), ownHintPrefix + "method": string(s.method),
	}
	if s.method == tapioca {
		hints[ownHintPrefix+"strategy"] = s.options.Strategy.Name()
	} else {
		hints["cb_nodes"] = fmt.Sprint(f.aggregatorCount())
	}
	for direction, buffer := range sieveDefaults {
		aggregates, fixed := s.aggregates(direction)
		if hints["romio_cb_"+string(direction)] = choice(aggregates); !fixed {
			hints["romio_cb_"+string(direction)] = "automatic"
		}
		hints["romio_ds_"+string(direction)] = choice(s.sieveBuffer[direction] > 0)
		if size := s.sieveBuffer[direction]; size > 0 {
			hints[buffer.hint] = fmt.Sprint(int64(size))
		}
	}
	return hints
}

// aggregates reports whether collective calls go through aggregators. Unless that is fixed, they do if the ranks' ranges interleave.
func (s *fileSettings) aggregates(direction storage.Direction) (aggregates, fixed bool) {
	if s.method != followHints {
		return s.method != independent, true
	}
	d, hint := s.drivers[direction], "romio_cb_"+string(direction)
	aggregates = s.switchedOn(hint, d.name == gpfsDriver || d.dealsStripes() || d.isCrays)
	return aggregates, aggregates || !s.switchedOn(hint, true)
}
