package observe

import (
	"fmt"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
)

// deviceMaps draws the devices that a run used. Each kind has a layout of its own.
func deviceMaps(p *platform.Platform, recorder *record.Recorder, length int64) (maps []record.Map) {
	if recorder.DPUs != nil {
		maps = append(maps, dpuMap(p, recorder.DPUs, length))
	}
	return maps
}

func dpuMap(p *platform.Platform, ran []int64, length int64) record.Map {
	const side = 8
	title, panel := "The DPUs", "rank "
	if p.HasNetwork() {
		title, panel = fmt.Sprintf("The DPUs of MPI rank 0's node only (node %d)", p.Job.NodeOf(0)), "DPU rank "
	}
	for len(ran) > pim.DPUsPerRank && slices.Max(ran[len(ran)-pim.DPUsPerRank:]) == 0 {
		ran = ran[:len(ran)-pim.DPUsPerRank]
	}
	places := make([]place, len(ran))
	for i := range places {
		places[i] = place{fmt.Sprint(panel, i/pim.DPUsPerRank), i % side, i % pim.DPUsPerRank / side}
	}
	m := record.Map{Name: "dpus", Title: title, Caption: "A square is a DPU, shaded by the share of the run in which its kernel ran. Ranks after the last that was used are left out."}
	tile(&m, places, 1)
	for i, time := range ran {
		m.Cells[i].Busy, m.Cells[i].Unused = min(1, float64(time)/float64(max(length, 1))), time == 0
	}
	m.Lead = fmt.Sprintf("The busiest DPU runs its kernel for %s of the time.", percent(busiestCell(m.Cells)))
	return m
}
