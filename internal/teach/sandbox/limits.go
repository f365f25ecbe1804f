package sandbox

import (
	"fmt"
	"time"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// Limits bound one request.
type Limits struct {
	Ranks, Points int
	Memory        sim.Bytes
	Time          time.Duration
}

// DefaultLimits leave every built-in scenario a margin of three.
var DefaultLimits = Limits{Ranks: 65536, Points: 100, Memory: sim.GiB, Time: time.Minute}

// tooLarge names the flag of `hpcsim lab` that sets the limit, if one does.
func tooLarge(at settings.Origin, flag, format string, args ...any) Event {
	remedy := "make it smaller, or download the scenario and run it on your own computer"
	if flag != "" {
		remedy += "; whoever runs the lab can raise " + flag
	}
	return Event{State: TooLarge, Problems: []Problem{{fmt.Sprintf(format, args...), remedy, at.Line, at.Argument}}}
}

func (l Limits) outOfMemory() Event {
	return tooLarge(settings.Origin{}, "--max-memory", "the run needed more than the %v of memory that this lab allows", l.Memory)
}

func (l Limits) outOfTime() Event {
	return tooLarge(settings.Origin{}, "--timeout", "the run took longer than the %v that this lab allows", sim.Seconds(l.Time.Seconds()))
}
