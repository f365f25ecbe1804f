package cost

import (
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/machine"
)

// Report adds the packet model's work to the metrics of a run, and returns its notes with what the model left out, each once.
func Report(network *machine.Network, metrics map[string]float64, notes []string) []string {
	if hops := private.Of(network).PacketHops(); hops > 0 {
		metrics["packet_hops"] = float64(hops)
	}
	for _, omission := range network.Omissions() {
		if !slices.Contains(notes, omission) {
			notes = append(notes, omission)
		}
	}
	return notes
}
