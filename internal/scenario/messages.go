package scenario

import (
	"fmt"

	"hpcsim/internal/scenario/together"
)

// manyMessages take a quarter of an hour or more to simulate.
const manyMessages = 1e9

// cautionOfMessages returns a note if the point with the most messages has very many.
func cautionOfMessages(most together.Messages) []string {
	if most.All < manyMessages {
		return nil
	}
	note := fmt.Sprintf("a run will send about %.3g billion messages, and a core simulates about a million a second", most.All/1e9)
	if most.Dense > most.All/2 {
		return []string{note + `; model.collectives = "by-node" approximates its collectives in far less time`}
	}
	return []string{note + `; model.collectives = "by-node" cannot spare these, so use fewer iterations or ranks`}
}
