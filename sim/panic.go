package sim

import (
	"fmt"

	"hpcsim/internal/base/panics"
)

// A PanicError reports a panic in the code of a process.
type PanicError struct {
	Process string
	Time    Time
	Value   string
	Place   string // file and line
}

// Error names the process, its time and the line.
func (e *PanicError) Error() string {
	return fmt.Sprintf("%s panicked at virtual time %v: %s (%s)", e.Process, e.Time, e.Value, e.Place)
}

// blameUsersLine adds a line to the error of an Abort. If that was called on the
// engine's stack, the line is found later, when the process itself is unwound.
func (p *Process) blameUsersLine() {
	if place := panics.UsersLine(); place != "" {
		p.engine.err, p.engine.aborted = fmt.Errorf("%w (%s)", p.engine.err, place), nil
	}
}
