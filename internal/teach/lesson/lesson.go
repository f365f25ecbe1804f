// Package lesson holds what a class works through: a question, a prediction to make, a few controls on a scenario, and an explanation.
package lesson

import "hpcsim/sim/settings"

// A Lesson is plain text throughout, with no markup.
type Lesson struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Question and Explanation are paragraphs.
	Question    []string   `json:"question"`
	Prediction  Prediction `json:"prediction"`
	Controls    []Control  `json:"controls"`
	Explanation []string   `json:"explanation"`
	// Scenario is the text of a scenario that names no file.
	Scenario string `json:"scenario"`
	// Source is what `hpcsim run` knows the scenario as, if it is built in.
	Source string `json:"source,omitempty"`

	document *settings.Document // of Scenario
	claims   []claim
}

// A Prediction is asked before the first run.
type Prediction struct {
	Prompt  string   `json:"prompt"`
	Choices []string `json:"choices"`
	// Answer is the index of the right choice.
	Answer int `json:"answer"`
}

// A Control overrides one key of the scenario.
type Control struct {
	Key     string   `json:"key"`
	Label   string   `json:"label"`
	Options []Option `json:"options"`
	// Default is the index of the option that the scenario has as it is written.
	Default int `json:"default"`

	origin settings.Origin // of the options
}

// An Option is a value as a command line gives it, which may be a list to sweep.
type Option struct {
	Label string `json:"label"`
	Value string `json:"value"`
}
