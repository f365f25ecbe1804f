package platform

import (
	"cmp"

	"hpcsim/internal/base/device"
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Device is the accelerators of one kind that each node carries.
type Device struct {
	// Name is what they are called, such as "DPUs".
	Name string
	// Description gives their number and speed in a few words.
	Description string
}

// Devices returns what each node carries beside its processor.
func (p *Platform) Devices() (devices []Device) {
	// Nothing is kept from Read, since a program may change the fields of a copy.
	if dpus := cmp.Or(p.PIM, p.NodeDPUs); dpus != nil {
		devices = append(devices, Device{device.DPU.Name, dpus.String()})
	}
	if p.GPUs != nil {
		devices = append(devices, Device{device.GPU.Name, p.GPUs.String()})
	}
	return devices
}

// HasNetwork is false for a server, which is a single node that carries one device.
func (p *Platform) HasNetwork() bool { return p.PIM == nil }

// readDevices reads those that the nodes of a network carry.
func (p *Platform) readDevices(machineKeys, model *settings.Table) {
	p.GPUs = gpu.ReadConfig(machineKeys, model, &p.Spec)
	p.NodeDPUs = readNodeDPUs(machineKeys).WithSeed(p.Seed)
}

// NewGPUs gives each rank of a world a GPU. A slow node slows its GPUs too, but noise does not interrupt them.
func (p *Platform) NewGPUs(world *mpi.World) *gpu.Job {
	var slowdown gpu.Slowdown
	if processor := p.MPI.Processor; processor != nil {
		slowdown = func(rank int, now, work sim.Time) sim.Time {
			busy, _ := processor(rank, p.Job.NodeOf(rank), now, work)
			return busy
		}
	}
	return gpu.NewJob(p.GPUs, world.Network(), p.Job, slowdown)
}
