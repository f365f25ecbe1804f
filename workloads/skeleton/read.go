package skeleton

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcsim/machine/mpi"
	"hpcsim/sim/settings"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/operation"
)

// readPhases reads [[workload.phase]] tables, or [workload.phase.NAME] tables in the order written.
func readPhases(keys *settings.Table, strategies []aggregation.Strategy) (phases []*phase) {
	if plural := keys.Table("phases"); plural.GivenKeys() != nil {
		plural.Skip()
		plural.Reject(plural.GivenKeys()[0], "is in an unknown table", "write workload.phase, without the s")
	}
	keys.List("phase") // so that [workload.phase] in single brackets gets its remedy
	all := keys.Table("phase")
	names := all.Tables()
	if !slices.ContainsFunc(names, isWord) {
		slices.SortFunc(names, func(a, b string) int { return number(a) - number(b) })
	}
	for _, word := range kindWords() { // a heading with no keys below it is not among the tables
		if !slices.Contains(names, word) && hasHeading(all, word) {
			names = append(names, word)
		}
	}
	for _, name := range names {
		if table := all.Table(name); !table.Given("kind") {
			table.Skip()
			rejectKindless(all, name)
		} else if ph := readPhase(table, name, strategies); ph != nil {
			phases = append(phases, ph)
		}
	}
	return phases
}

func number(name string) int {
	n, _ := strconv.Atoi(name)
	return n
}

func isWord(name string) bool { return number(name) < 1 }

// hasHeading compares a table's origin with that of one that cannot be there.
func hasHeading(all *settings.Table, name string) bool {
	return all.Table(name).Origin("kind") != all.Origin(".")
}

// rejectKindless tells a table that lacks its kind from a sweep or an override of a phase that is not there.
func rejectKindless(all *settings.Table, name string) {
	table := all.Table(name)
	given, others := table.GivenKeys(), slices.DeleteFunc(all.Tables(), func(other string) bool { return !all.Table(other).Given("kind") })
	if hasHeading(all, name) || len(given) == 0 || len(others) == 0 {
		remedy := `add kind = "parallel", or serial, halo, collective, wavefront, pipeline or checkpoint`
		if guess, ok := settings.Nearest(name, kindWords()); ok && isWord(name) {
			remedy = fmt.Sprintf("add kind = %q, or another kind of phase", guess)
		}
		table.Reject("kind", "is missing", remedy)
		return
	}
	remedy := "the phases go by " + strings.Join(others, ", ") + "; a new one needs a `kind`"
	if nearest, ok := settings.Nearest(name, others); ok && isWord(name) && isWord(nearest) {
		remedy = fmt.Sprintf("did you mean `workload.phase.%s.%s`?", nearest, given[0])
	}
	table.Reject(given[0], "belongs to no phase", remedy)
}

// kindWords are the kinds of phase, and the words that stand for them.
func kindWords() (words []string) {
	for _, kind := range phaseKinds {
		words = append(words, string(kind))
	}
	words = append(words, "compute")
	for _, op := range operation.Collectives() {
		words = append(words, string(op))
	}
	return words
}

// readPhase returns nil if the kind is unknown.
func readPhase(keys *settings.Table, name string, strategies []aggregation.Strategy) *phase {
	keys.Skip() // rejectForeign has better remedies
	earlier := len(keys.Declarations())
	word := settings.Choice("kind", "what the phase does; compute is parallel, and the name of a collective is that collective", kindWords()...).Required().Read(keys)
	ph := &phase{
		keys: keys, name: name, kind: phaseKind(word),
		every: settings.Int("every", "the phase runs in each iteration whose number, from 1, is a multiple of this").Default(1).AtLeast(1).Read(keys),
	}
	switch ph.kind {
	case "":
		return nil
	case serialKind:
		ph.activity = readSerial(keys)
	case parallelKind, "compute":
		ph.kind, ph.activity = parallelKind, readParallel(keys, name, "")
	case haloKind:
		ph.activity = readHalo(keys)
	case wavefrontKind:
		ph.activity = readWavefront(keys, name)
	case pipelineKind:
		ph.activity = readPipeline(keys, name)
	case checkpointKind:
		ph.activity = &checkpoint{aggregation.ReadCheckpoint(keys, strategies...), name}
	case collectiveKind:
		ph.activity = readCollective(keys, mpi.OpAllreduce)
	default:
		c := readCollective(keys, mpi.Collective(word))
		if ph.kind, ph.activity = collectiveKind, c; c.Op != mpi.Collective(word) {
			keys.Reject("op", fmt.Sprintf("cannot be %q in a phase of kind %q", c.Op, word), `use kind = "collective"`)
		}
	}
	if ph.kind == haloKind || ph.kind == collectiveKind {
		ph.overlaps = settings.Bool("overlap", "whether it only begins here, and is waited for after the next phase that computes").Default(false).Read(keys)
	}
	rejectForeign(keys, ph.kind, keys.Declarations()[earlier:])
	return ph
}

// synonyms are other workloads' and other tools' words for the keys of phases.
var synonyms = map[string]string{
	"compute": "time", "duration": "time", "seconds": "time", "work": "time",
	"bytes": "size", "bytes_per_rank": "size", "dims": "dimensions", "grid": "dimensions", "axis": "along", "axes": "along", "neighbors": "neighbours", "microbatches": "micro_batches", "nonblocking": "overlap",
	"interval": "every", "period": "every",
}

// rejectForeign rejects the keys that a kind of phase does not have.
func rejectForeign(keys *settings.Table, kind phaseKind, declared []settings.Declaration) {
	var own []string
	for _, d := range declared {
		own = append(own, d.Name[strings.LastIndex(d.Name, ".")+1:])
	}
	for _, name := range keys.GivenKeys() {
		if slices.Contains(own, name) {
			continue
		}
		remedy := "its keys are " + strings.Join(own, ", ")
		if nearest, ok := settings.Nearest(name, own); strings.Contains(name, ".") {
			remedy = "write all phases as [[workload.phase]], or all as [workload.phase.NAME]"
		} else if slices.Contains([]string{"iterations", "scaling", "base_ranks", "threads"}, name) {
			remedy = "move it up, under [workload]"
		} else if name == "name" {
			remedy = "to name the phases, begin each with [workload.phase.NAME]"
		} else if slices.Contains(own, synonyms[name]) {
			remedy = fmt.Sprintf("did you mean `%s`?", synonyms[name])
		} else if ok && name != "size" && name != "time" { // which resemble each other by chance
			remedy = fmt.Sprintf("did you mean `%s`? The keys are %s", nearest, strings.Join(own, ", "))
		}
		keys.Reject(name, fmt.Sprintf("is not a key of a %s phase", kind), remedy)
	}
}
