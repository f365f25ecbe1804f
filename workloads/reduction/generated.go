package reduction

import (
	"fmt"
	"math"
	"slices"

	"hpcsim/internal/base/splitmix"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// generated is made-up profiles. A value follows from its place and the seed, so none is stored.
type generated struct {
	events, metricCount, threadCount, userEventCount int
	imbalance, specificShare                         float64

	seed      int64
	salt      uint64
	pool      []string // the events that ranks draw from
	common    *nameList
	userNames *nameList
}

var generatedKeys = []string{"events", "metrics", "threads", "user_events", "imbalance", "rank_specific"}

// poolFactor is how many rank-specific events exist for each that one rank has.
// With a bounded pool the union grows ever more slowly, as in real runs.
const poolFactor = 8

func readGenerated(keys *settings.Table) *generated {
	const most = 1_000_000
	return &generated{
		events:         settings.Int("events", "timers on each rank of a generated profile").Default(100).AtLeast(0).AtMost(most).Read(keys),
		metricCount:    settings.Int("metrics", "values that each timer of a generated profile measures, time being the first").Default(1).AtLeast(1).AtMost(100).Read(keys),
		threadCount:    settings.Int("threads", "threads on each rank of a generated profile").Default(1).AtLeast(1).AtMost(1 << 16).Read(keys),
		userEventCount: settings.Int("user_events", "user events on each rank of a generated profile").Default(0).AtLeast(0).AtMost(most).Read(keys),
		imbalance:      settings.Number("imbalance", "each generated value is drawn within plus or minus this share").Default(0.2).AtLeast(0).AtMost(1).Read(keys),
		specificShare:  settings.Number("rank_specific", "the share of a rank's events that it draws from a pool 8 times as large").Default(0).AtLeast(0).AtMost(1).Read(keys),
	}
}

func (g *generated) specific() int { return int(math.Round(g.specificShare * float64(g.events))) }

func numbered(format string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

func (g *generated) prepare(seed int64) {
	g.seed, g.salt = seed, sim.NewStream(seed, "profile values", 0).Uint64()
	g.common = newNameList(numbered("common_routine_%07d()", g.events-g.specific()))
	g.pool, g.userNames = numbered("specific_routine_%07d()", poolFactor*g.specific()), newNameList(numbered("user event %07d", g.userEventCount))
}

func (g *generated) threads(int) int { return g.threadCount }

func (g *generated) metrics() []string {
	return append([]string{"TIME"}, numbered("COUNTER_%d", g.metricCount)[1:]...)
}

func (g *generated) userEvents(int) *nameList { return g.userNames }

func (g *generated) timers(rank int) *nameList {
	if g.specific() == 0 {
		return g.common
	}
	names, random := slices.Clone(g.common.names), sim.NewStream(g.seed, "profile events", rank)
	for i := range g.specific() {
		names = append(names, g.pool[i*poolFactor+random.IntN(poolFactor)])
	}
	return newNameList(names)
}

func (g *generated) mostEvents() int { return len(g.common.names) + len(g.pool) }

// read makes values that fall off with the event's number, so that a few events hold most of the time.
func (g *generated) read(into []float64, rank, thread, firstEvent, column int) {
	salt, imbalance := g.salt+(uint64(rank)<<16|uint64(thread))*splitmix.Gamma, g.imbalance
	// The loops are written out for each kind of column, since a large run makes hundreds of millions of values.
	switch counts, total := 2*g.metricCount, 1e7*float64(column/2+1); {
	case column >= counts:
		for i := range into {
			event := firstEvent + i
			into[i] = 1 + whole(float64((event+1)*37%1000*(column-counts+1))*draw(salt, event, column, imbalance))
		}
	case column%2 == 0:
		for i := range into {
			event := firstEvent + i
			into[i] = whole(total / float64(event+1) * draw(salt, event, column, imbalance))
		}
	default:
		for i := range into {
			event := firstEvent + i
			scale := total / float64(event+1)
			into[i] = whole(scale*draw(salt, event, column-1, imbalance)) + whole(scale*draw(salt, event, column, imbalance))
		}
	}
}

func draw(salt uint64, event, column int, imbalance float64) float64 {
	z := salt + (uint64(event)<<8|uint64(column))*0xD1B54A32D192ED03
	return 1 + imbalance*(float64(int64(splitmix.Mix(z)>>11))/(1<<52)-1)
}

func whole(value float64) float64 { return float64(int64(value)) }
