// Package platform bundles a machine and a job: the topology, the constants of
// its nodes and of its MPI, its storage, the devices that its nodes carry, and the placement of the ranks. It
// reads them from a scenario's [machine], [job] and [model] tables, and from presets.
// It models nothing itself.
package platform

import (
	"fmt"
	"slices"

	"hpcsim/internal/base/device"
	"hpcsim/machine"
	"hpcsim/machine/faults"
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/pim"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Platform describes where a workload runs. It never changes, so it can start any number of runs.
type Platform struct {
	door[privatePlatform]
	// Preset is the name of the preset or of the machine file, or "" for a bare kind.
	Preset string
	// Validation says in a line how well the machine has been checked against a real one, in all its parts.
	Validation string
	Topology   machine.Topology
	Spec       machine.Spec
	MPI        mpi.Config
	Storage    *storage.Config
	Job        *machine.Job
	// PIM is the DPUs of a machine of kind pim, which is one node with one rank. It is nil on any other.
	PIM *pim.Config
	// NodeDPUs is the DPUs of each node of a network, or nil.
	NodeDPUs *pim.Config
	// GPUs are those of each node, or nil.
	GPUs      *gpu.Config
	Faults    *faults.Plan
	Tolerance float64 // of the bandwidth solver
	Seed      int64

	validation validation
	shared     *sharedMachine // nil unless the job is to share its run
	notes      []string
}

// Parse builds a platform from the text of a scenario without a workload.
func Parse(text string) (*Platform, error) {
	document, err := settings.ParseTOML("platform", text)
	if err != nil {
		return nil, err
	}
	root := settings.NewTable(document)
	p := Read(root, 0)
	root.RejectUnknown()
	if err := root.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// Read builds a platform from the top-level table of a scenario. It returns nil if that has a
// problem. Ranks is the size of a job that the scenario leaves open; 0 leaves it to the machine.
func Read(root *settings.Table, ranks int) *Platform { return Wants{Ranks: ranks}.Read(root) }

// Wants is what a workload asks of a job, where the scenario leaves that open.
type Wants struct {
	// Ranks is its size; 0 leaves that to the machine.
	Ranks int
	// GPUs asks for a rank on each GPU of a node.
	GPUs bool
}

// Read is the function [Read] for a workload with these wants.
func (w Wants) Read(root *settings.Table) *Platform {
	keys := root.Table("machine")
	p := &Platform{
		Seed: int64(settings.Int("seed", "from which all random streams follow").Default(1).Read(root)),
	}
	preset, kind := readKind(keys)
	p.Preset, p.validation = preset, readValidation(keys, kind != device.DPU.Server.MachineKind)
	if kind == device.DPU.Server.MachineKind {
		p.Validation = p.validationOfAll()
		return p.readPIMServer(root)
	}
	if preset != "" && keys.Changed("kind") && kinds[kind] != nil {
		p.notes = []string{fmt.Sprintf("machine.kind makes the network a %s, so %s gives only its other constants; remove the kind to get its own network", kind, preset)}
	}
	readTopology := kinds[kind]
	p.Spec, p.MPI = machine.ReadSpec(keys), mpi.ReadConfig(keys)
	p.readModel(root.Table("model"), keys)
	p.readDevices(keys, root.Table("model"))
	job := p.readJob(root.Table("job"), w)
	if readTopology == nil {
		keys.Skip()
		faults.Read(root, nil, nil, nil, p.Seed)
		return nil
	}
	p.Topology = readTopology(keys, job.room())
	p.Storage = storage.ReadConfig(keys.Table("storage"), p.Topology)
	if p.Topology != nil {
		p.Job = job.place(p.Topology, machine.ComputeNodes(p.Topology))
		p.notes = append(p.notes, job.list.Notes()...)
	}
	p.Faults = faults.Read(root, p.Topology, p.Job, p.Storage, p.Seed)
	if !root.OK() {
		return nil
	}
	p.noteIdleKeys(keys)
	p.MPI.Processor = p.Faults.Processor()
	if p.Faults.Any() && keys.Given("preset") {
		p.validation.cautions += "; no fault or noise was ever checked"
	}
	p.Validation = p.validationOfAll()
	return p
}

func readKind(keys *settings.Table) (preset, kind string) {
	preset = readPreset(keys)
	kind = settings.Choice("kind", "a bare machine, on which whatever is not named is free and unlimited", Kinds()...).Read(keys)
	if !keys.Given("preset") && !keys.Given("kind") {
		keys.Reject("preset", "is missing", `under [machine], give a preset, as in preset = "mira", or a kind, as in kind = "torus"`)
	}
	return preset, kind
}

// String names the machine and describes its network and its devices.
func (p *Platform) String() string {
	shape := p.Topology.String()
	for _, d := range p.Devices() {
		if p.HasNetwork() {
			shape += "; in each node " + d.Description
		} else {
			shape = d.Description
		}
	}
	if p.Preset == "" {
		return shape
	}
	return p.Preset + ", " + shape
}

// Notes say what the files of the topology and of the mapping left open and what stands in for it, and whether a kind replaced a preset's network.
func (p *Platform) Notes() []string {
	if file, ok := p.Topology.(interface{ Notes() []string }); ok {
		return slices.Concat(file.Notes(), p.notes)
	}
	return p.notes
}

// NewNetwork starts an idle network on a new engine, for a run without MPI.
func (p *Platform) NewNetwork() *machine.Network {
	if s := p.shared.take(); s != nil {
		return s.network
	}
	network := machine.NewNetwork(new(sim.Engine), p.Topology, p.Spec, p.Tolerance, p.Seed)
	p.Faults.ApplyToNetwork(network)
	return network
}

// NewWorld starts an idle machine with empty storage, and prepares the job on it.
func (p *Platform) NewWorld() *mpi.World {
	s := p.shared.take()
	if s == nil {
		s = p.newSharedMachine()
	}
	world := mpi.NewWorld(p.MPI, s.network, p.Job, s.storage, p.Seed)
	world.SetGuest(s.name)
	return world
}
