package observe

import (
	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine/platform"
)

// The classes of fault that are not those of a resource.
const (
	linkClass = "link"
	nodeClass = "node"
)

type part struct {
	class  string
	number int
}

// faults has the worst state that each part was in.
type faults map[part]string

// faultsUntil leaves out those that come only after the run.
func faultsUntil(p *platform.Platform, end int64) faults {
	all := faults{}
	for _, f := range private.Of(p.Faults).Parts() {
		switch at := (part{f.Class, f.Number}); {
		case f.At > 0 && f.At >= end:
		case f.Speed == 0:
			all[at] = record.Down
		case f.Speed < 1:
			all[at] = worse(all[at], record.Slow)
		}
	}
	return all
}

func worse(a, b string) string {
	if a == record.Down || b == "" {
		return a
	}
	return b
}
