package sim

import (
	"fmt"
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
