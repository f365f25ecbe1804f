// Package device lists the kinds of accelerator that a node can carry, and how scenarios name them.
// Code that is not about one kind asks this list, so a new kind needs no change there.
package device

import "strings"

// A Kind is a kind of accelerator.
type Kind struct {
	// Name is what messages call several of them.
	Name string
	// Table has their keys, below [machine], where the nodes of a network carry them.
	Table string
	// SampleKey is a key of that table that may be set to 1.
	SampleKey string
	// CountKey says how many of them a rank uses. It is empty if that is always one.
	CountKey string
	// Server is nil unless they also come as a machine of their own.
	Server *Server
}

// A Server is a single node that carries a device and has no network. The device's keys stand in [machine] itself.
type Server struct {
	// Name is what messages call it.
	Name string
	// MachineKind, Preset and WorkloadKind are the values of machine.kind, machine.preset and workload.kind that suit it.
	MachineKind, Preset, WorkloadKind string
}

// DPU is UPMEM's processor in memory.
var DPU = Kind{
	Name: "DPUs", Table: "pim", SampleKey: "dpu_ranks", CountKey: "workload.dpus",
	Server: &Server{Name: "a PIM server", MachineKind: "pim", Preset: "upmem", WorkloadKind: "pim"},
}

// GPU is a graphics processor.
var GPU = Kind{Name: "GPUs", Table: "gpu", SampleKey: "count"}

// Kinds returns every kind.
func Kinds() []Kind { return []Kind{DPU, GPU} }

// KeyPrefix starts the kind's keys on a machine with a network.
func (k Kind) KeyPrefix() string { return "machine." + k.Table + "." }

// KeyPrefixes returns the KeyPrefix of every kind.
func KeyPrefixes() []string { return ofEach(Kind.KeyPrefix) }

// CountKeys returns the CountKey of every kind.
func CountKeys() []string { return ofEach(func(k Kind) string { return k.CountKey }) }

func ofEach(text func(Kind) string) (all []string) {
	for _, kind := range Kinds() {
		if text(kind) != "" {
			all = append(all, text(kind))
		}
	}
	return all
}

// AsOnServer returns the name that a device's key has on a server, and any other key as it is.
func AsOnServer(key string) string {
	for _, kind := range Kinds() {
		if name, ok := strings.CutPrefix(key, kind.KeyPrefix()); ok && kind.Server != nil {
			return "machine." + name
		}
	}
	return key
}
