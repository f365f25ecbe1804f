// Package sandbox runs a stranger's scenario in a child process, within limits and without files.
package sandbox

import (
	"errors"

	"hpcsim/internal/base/excerpt"
	"hpcsim/sim/settings"
)

// Command is the argument with which the program must call [Serve].
const Command = "lab-run"

// A Request is a scenario to run.
type Request struct {
	Scenario  string   `json:"scenario"`
	Overrides []string `json:"overrides"`
	// Run, if given, picks one point of the sweep.
	Run       *int `json:"run"`
	CheckOnly bool `json:"check_only"`
}

// A job is what the child is sent.
type job struct {
	Request
	Limits Limits
}

// A State is how a request stands. All but the first two are final.
type State string

// The states.
const (
	Queued   State = "queued"
	Running  State = "running"
	Done     State = "done"
	Invalid  State = "invalid"
	TooLarge State = "too-large"
	Failed   State = "failed"
)

// An Event is news of a request.
type Event struct {
	State    State     `json:"state"`
	Text     string    `json:"text,omitempty"`
	Share    float64   `json:"done_share,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	// Result also comes with TooLarge, if some runs of the sweep finished.
	Result *Result `json:"result,omitempty"`
	// Download is what [Limits.Download] returns.
	Download string `json:"download,omitempty"`
}

// A Problem has the line of the scenario, or the override, that is to blame.
type Problem struct {
	Message  string `json:"message"`
	Remedy   string `json:"remedy"`
	Line     int    `json:"line,omitempty"`
	Override string `json:"override,omitempty"`
}

func failure(message string) Event {
	return Event{State: Failed, Problems: []Problem{{Message: message, Remedy: "try again, and if it stays so tell whoever runs the lab"}}}
}

func invalid(err error) Event {
	var problems settings.Problems
	if !errors.As(err, &problems) {
		return failure(err.Error())
	}
	event := Event{State: Invalid}
	for _, p := range problems {
		if p.Origin.File != scenarioFile {
			p.Origin.Line = 0 // it is a preset's
		}
		event.Problems = append(event.Problems, Problem{excerpt.Message(p.Message), excerpt.Message(p.Remedy), p.Origin.Line, p.Origin.Argument})
	}
	return event
}
