package reduction

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"hpcsim/internal/base/excerpt"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/tau"
)

// measured is real profiles. The job's ranks are those of the profiles, or drawn from them.
type measured struct {
	metricNames []string
	ranks       []*measuredRank
	events      int // of all ranks together
	notes       []string
	// negatives counts the timer lines with a value below 0.
	negatives     int
	firstNegative string
}

type measuredRank struct {
	timers, userEvents *nameList
	values             [][]float64 // by thread, then by event and column
}

func (m *measured) metrics() []string    { return m.metricNames }
func (m *measured) threads(rank int) int { return len(m.ranks[rank].values) }
func (m *measured) width() int           { return 2*len(m.metricNames) + 2 }

func (m *measured) timers(rank int) *nameList     { return m.ranks[rank].timers }
func (m *measured) userEvents(rank int) *nameList { return m.ranks[rank].userEvents }

func (m *measured) read(into []float64, rank, thread, firstEvent, column int) {
	values, width := m.ranks[rank].values[thread], m.width()
	for i := range into {
		row := values[(firstEvent+i)*width:]
		if into[i] = absent; row[width-2] > 0 {
			into[i] = row[column]
		}
	}
}

func (m *measured) mostEvents() int { return m.events }

func (m *measured) countEvents() {
	names := map[string]bool{}
	for _, rank := range m.ranks {
		for _, name := range rank.timers.names {
			names[name] = true
		}
	}
	m.events = len(names)
}

func readMeasured(path string) (*measured, error) {
	folder, err := tau.List(path)
	if err != nil {
		return nil, err
	}
	m := &measured{notes: folder.Notes}
	if err := m.orderMetrics(folder); err != nil {
		return nil, err
	}
	for _, files := range folder.Ranks {
		threads := make([][]*tau.Profile, len(files))
		for thread, file := range files {
			if threads[thread], err = m.readThread(folder, file); err != nil {
				return nil, err
			}
		}
		m.ranks = append(m.ranks, m.newRank(threads))
	}
	m.countEvents()
	if m.negatives > 0 {
		m.notes = append(m.notes, fmt.Sprintf("negative values in the profiles count as 0; lines that have any: %d, the first being %s", m.negatives, m.firstNegative))
	}
	return m, nil
}

// orderMetrics puts time first and sorts the rest, since the folders do not record their order.
func (m *measured) orderMetrics(folder *tau.Folder) error {
	folderOf := map[string]string{}
	for _, path := range folder.MetricFolders {
		first := filepath.Join(path, folder.Ranks[0][0])
		profile, err := tau.Read(first)
		if err != nil {
			return err
		} else if other, twice := folderOf[profile.Metric]; twice {
			return settings.Problems{{Origin: settings.Origin{File: first, Line: 1}, Message: "this folder holds the same metric as " + other, Remedy: "remove one of the two"}}
		}
		folderOf[profile.Metric] = path
	}
	lateness := func(metric string) int {
		if strings.EqualFold(metric, "TIME") {
			return 0
		}
		return 1
	}
	m.metricNames = slices.SortedFunc(maps.Keys(folderOf), func(a, b string) int { return cmp.Or(lateness(a)-lateness(b), cmp.Compare(a, b)) })
	for i, metric := range m.metricNames {
		folder.MetricFolders[i] = folderOf[metric]
	}
	return nil
}

// readThread returns a thread's profile for each metric.
func (m *measured) readThread(folder *tau.Folder, file string) (profiles []*tau.Profile, err error) {
	for i, metric := range m.metricNames {
		path := filepath.Join(folder.MetricFolders[i], file)
		profile, err := tau.Read(path)
		if err != nil {
			return nil, err
		} else if profile.Metric != metric {
			return nil, settings.Problems{{Origin: settings.Origin{File: path, Line: 1}, Message: fmt.Sprintf("this profile measures %s, and others in its folder %s", excerpt.Of(profile.Metric), excerpt.Of(metric)), Remedy: "keep the profiles of one run in a folder"}}
		}
		if profiles = append(profiles, profile); !maps.EqualFunc(profile.Timers, profiles[0].Timers, func(_, _ tau.Timer) bool { return true }) {
			m.warn(path + " lists other timers than the first metric's; those that it lacks count as 0")
		}
		m.warn(profile.Warning)
		if lines := profile.NegativeLines; lines != nil {
			m.negatives, m.firstNegative = m.negatives+len(lines), cmp.Or(m.firstNegative, fmt.Sprintf("%s:%d", path, lines[0]))
		}
	}
	return profiles, nil
}

func (m *measured) warn(text string) {
	const enough = 4
	if text != "" && len(m.notes) < enough {
		m.notes = append(m.notes, text)
	}
}

// listOf lets all ranks share one copy of each name.
func listOf(names map[string]bool) *nameList {
	sorted := slices.Sorted(maps.Keys(names))
	for i, name := range sorted {
		sorted[i] = unique.Make(name).Value()
	}
	return newNameList(sorted)
}

// newRank takes presence, calls and user events from the first metric, since every metric repeats them.
func (m *measured) newRank(threads [][]*tau.Profile) *measuredRank {
	timers, userEvents := map[string]bool{}, map[string]bool{}
	for _, profiles := range threads {
		for name := range profiles[0].Timers {
			timers[name] = true
		}
		for _, name := range profiles[0].UserEvents {
			userEvents[name] = true
		}
	}
	rank := &measuredRank{timers: listOf(timers), userEvents: listOf(userEvents)}
	for _, profiles := range threads {
		values := make([]float64, len(timers)*m.width())
		for event, name := range rank.timers.names {
			if first, called := profiles[0].Timers[name]; called {
				row := values[event*m.width():][:0]
				for _, profile := range profiles {
					row = append(row, profile.Timers[name].Exclusive, profile.Timers[name].Inclusive)
				}
				copy(row[len(row):m.width()], []float64{first.Calls, first.Subroutines})
			}
		}
		rank.values = append(rank.values, values)
	}
	return rank
}

// resample fits the profiles to a job of another size. A larger job keeps every
// real rank and draws the rest with replacement; a smaller one draws without.
func (m *measured) resample(ranks int, seed int64) {
	real, random := len(m.ranks), sim.NewStream(seed, "resampling", 0)
	if ranks == real {
		return
	}
	m.notes = append(m.notes, fmt.Sprintf("the profiles have %d ranks, and were resampled to %d by the seed", real, ranks))
	if ranks < real {
		random.Shuffle(real, func(i, j int) { m.ranks[i], m.ranks[j] = m.ranks[j], m.ranks[i] })
	}
	for len(m.ranks) < ranks {
		m.ranks = append(m.ranks, m.ranks[random.IntN(real)])
	}
	m.ranks = m.ranks[:ranks]
}
