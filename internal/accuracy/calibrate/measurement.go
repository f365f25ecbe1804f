// Package calibrate fits a machine's keys to a user's measurements, by running the simulator.
package calibrate

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/accuracy/calibrate/internal/nccllog"
	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/input/textfile"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Measurement is one figure from a real machine, with the run that stands for it.
type Measurement struct {
	Origin settings.Origin
	// Series names the benchmark, and Label the place within it, such as a size.
	Series, Label string
	// Overrides are what the file says of the run. They come after the user's.
	Overrides []string
	// Metrics add up to what was measured. Value is in their base unit.
	Metrics []string
	Value   float64

	// io is nil unless IOR or mdtest measured it.
	io *ioRun
	// gpu is nil unless nccl-tests measured it.
	gpu *gpuRun
}

// Data is the measurements of some files.
type Data struct {
	Measurements []Measurement
	// Notes say what was skipped or assumed.
	Notes []string
}

// A reader collects the measurements of one file.
type reader struct {
	*Data
	path string
	// given is the user's overrides, by key.
	given    map[string]string
	lines    []string
	skipped  int
	problems settings.Problems
}

func (r *reader) origin(index int) settings.Origin {
	return settings.Origin{File: r.path, Line: index + 1, Text: r.lines[index]}
}

func (r *reader) note(format string, args ...any) {
	const mostNotes = 200
	if note := r.path + ": " + fmt.Sprintf(format, args...); len(r.Notes) < mostNotes && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func (r *reader) skipLine(index int, reason string) {
	const enough = 3
	if r.skipped++; r.skipped <= enough {
		r.note("line %d is skipped, since %s", index+1, reason)
	} else {
		r.note("more lines are skipped, since they are not whole or cannot have been measured")
	}
}

func (r *reader) reject(index int, message, remedy string) {
	const enough = 5
	if len(r.problems) < enough {
		r.problems.Add(settings.Problem{Origin: r.origin(index), Message: message, Remedy: remedy})
	}
}

// number reads a figure that a benchmark printed. None groups thousands, so a comma marks decimals.
func (r *reader) number(index int, text string) float64 {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		r.reject(index, excerpt.Quote(text)+" is not a number", "correct or remove the line")
	}
	return value
}

// add leaves out what cannot have been measured, such as a timer that never ran.
func (r *reader) add(m Measurement) {
	const largest = 1e18
	if m.Value > 0 && m.Value < largest {
		r.Measurements = append(r.Measurements, m)
	} else if !slices.Contains(m.Overrides, "workload.kind=pim") { // PrIM prints 0 for phases that it lacks
		r.skipLine(m.Origin.Line-1, fmt.Sprintf("%g cannot have been measured", m.Value))
	}
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// A Source is a file of measurements, with the KEY=VALUE settings that hold for it alone.
type Source struct {
	Path      string
	Overrides []string
}

var (
	sourceForm  = regexp.MustCompile(`^(.+?):([\w.]+=.*)$`)
	nextSetting = regexp.MustCompile(`,([\w.]+=)`)
)

// ParseSource reads FILE or FILE:KEY=VALUE,KEY=VALUE, whose keys may be as short as in a table.
func ParseSource(argument string) Source {
	match := sourceForm.FindStringSubmatch(argument)
	if _, err := os.Stat(argument); match == nil || err == nil {
		return Source{Path: argument}
	}
	source := Source{Path: match[1]}
	for setting := range strings.SplitSeq(nextSetting.ReplaceAllString(match[2], "\n$1"), "\n") {
		key, value, _ := strings.Cut(setting, "=")
		source.Overrides = append(source.Overrides, cmp.Or(shortKeys[key], key)+"="+value)
	}
	return source
}

// check finds the slips that would otherwise pass for a file that lacks the size of its job.
func (s Source) check(given map[string]string) (problems settings.Problems) {
	for _, override := range s.Overrides {
		if key := keyOf(override); key != "seed" && !strings.Contains(key, ".") {
			remedy := "write it in full, as in job.ranks_per_node"
			if nearest, near := settings.Nearest(key, slices.Sorted(maps.Keys(shortKeys))); near {
				remedy = fmt.Sprintf("did you mean `%s`?", nearest)
			}
			problems.Add(settings.Problem{Origin: settings.Origin{Argument: s.Path + ":" + override}, Message: fmt.Sprintf("unknown key `%s`", key), Remedy: remedy})
		}
	}
	for _, key := range []string{"job.nodes", "job.ranks", "job.ranks_per_node"} {
		if count, err := sim.ParseCount(given[key]); given[key] != "" && (err != nil || count < 1 || count > mostInJob) {
			problems.Add(settings.Problem{
				Origin: settings.Origin{Argument: key + "=" + given[key]}, Message: fmt.Sprintf("`%s` must be one whole number from 1 to %d", key, mostInJob),
				Remedy: "for files of different jobs, give each its own, as in a.txt:nodes=2 b.txt:nodes=4",
			})
		}
	}
	return problems
}

const mostInJob = 1 << 24

func keyOf(override string) string {
	key, _, _ := strings.Cut(override, "=")
	return strings.TrimSpace(key)
}

// byKey returns the last value of each key.
func byKey(overrides []string) map[string]string {
	values := map[string]string{}
	for _, override := range overrides {
		_, value, _ := strings.Cut(override, "=")
		values[keyOf(override)] = strings.TrimSpace(value)
	}
	return values
}

func sizesJob(override string) bool {
	return keyOf(override) == "job.nodes" || keyOf(override) == "job.ranks"
}

// layered returns some overrides and then others, whose size of job replaces that of the first.
func layered(under, over []string) []string {
	if slices.ContainsFunc(over, sizesJob) {
		under = slices.DeleteFunc(slices.Clone(under), sizesJob)
	}
	return slices.Concat(under, over)
}

// Read recognises the output of the OSU and Intel MPI benchmarks, nccl-tests, IOR, mdtest and PrIM, and else takes a file for a table.
// Overrides are the user's KEY=VALUE arguments, which supply what the files do not say.
func Read(sources []Source, overrides []string) (*Data, error) {
	data := new(Data)
	var problems settings.Problems
	for _, source := range sources {
		path, given, first := source.Path, byKey(layered(overrides, source.Overrides)), len(data.Measurements)
		if faults := source.check(given); faults != nil {
			problems.Add(faults...)
			continue
		}
		text, err := textfile.Read(path, 64*sim.MiB)
		if err != nil {
			problems.Add(settings.Problem{Origin: settings.Origin{File: path}, Message: "the measurements cannot be read: " + err.Error(), Remedy: "name a text file"})
			continue
		}
		problems.Add(data.parse(path, text, given)...)
		for i, m := range data.Measurements[first:] {
			own := slices.DeleteFunc(slices.Clone(source.Overrides), func(o string) bool { return m.gpu != nil && isOfWorkload(o) })
			data.Measurements[first+i].Overrides = layered(own, m.Overrides)
		}
	}
	data.keepBestRuns()
	return data, problems.Err()
}

// formats are the outputs of benchmarks, each with a test for a line that only it has.
var formats = []struct {
	marks func(line string) bool
	read  func(*reader)
}{
	{isBenchmarkHeading, (*reader).readMPITables}, {isIOROutput, (*reader).readIOR}, {isIORJSON, (*reader).readIORJSON},
	{isMdtestOutput, (*reader).readMdtest}, {isPrIMResult, (*reader).readPrIM}, {nccllog.IsHeader, (*reader).readNCCLTests},
}

func (d *Data) parse(path, text string, given map[string]string) settings.Problems {
	text = strings.ReplaceAll(colourCode.ReplaceAllString(text, ""), "\u00a0", " ")
	r, before, notesBefore := &reader{Data: d, path: path, given: given, lines: stripPrefixes(strings.Split(text, "\n"))}, len(d.Measurements), len(d.Notes)
	const longestLine = 1 << 18 // no benchmark prints more, and the patterns are slow
	for i, line := range r.lines {
		r.lines[i] = line[:min(len(line), longestLine)]
	}
	recognised := false
	for _, format := range formats { // one job's log may hold several
		if slices.ContainsFunc(r.lines, format.marks) {
			format.read(r)
			recognised = true
		}
	}
	if !recognised {
		r.readTable(text)
	}
	if len(d.Measurements) == before && r.problems == nil {
		r.reject(0, "the file holds no measurement that can be used", strings.Join(append(slices.Clone(d.Notes[notesBefore:]), "see docs/reference/measurements.md for what can be read"), "; "))
	}
	return r.problems
}
