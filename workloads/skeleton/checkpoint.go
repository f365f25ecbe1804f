package skeleton

import (
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/aggregation"
)

type checkpoint struct {
	*aggregation.Checkpoint
	name string
}

func (k *checkpoint) check(keys *settings.Table, p *platform.Platform, j *job) {
	k.Size = scaleSize(keys, k.Size, j.share(), maxSize)
	k.Check(keys, p)
}

func (k *checkpoint) memory(p *platform.Platform, calls int) sim.Bytes { return k.Memory(p, calls) }

func (k *checkpoint) start(count int) performance {
	all := k.Repeat(k.name, count)
	return performance{run: all.Run, describe: func(r *phaseReport) {
		r.Size, r.Data, r.notes, r.defaults = k.Size, k.Bytes(), all.Notes(), all.Defaults()
	}}
}
