package pim

import (
	"cmp"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/machine/pim/internal/dpucode"
	"hpcsim/machine/pim/internal/wasm"
)

// A launchProfile says where one launch of a compiled kernel spent its time. Its times are in ticks.
type launchProfile struct {
	places map[dpucode.Place]*placeProfile
	// doing is the kind of what each tasklet does, or nothing before its start and after its end.
	doing [MaxTasklets]struct {
		kind  string
		since int64
	}
	// The launch up to until is shared out between these and the pipeline.
	until, lostToDMA, lostToWaiting int64
}

type placeProfile struct{ instructions, dma, waiting int64 }

func (l *launchProfile) at(place dpucode.Place) *placeProfile {
	if l.places[place] == nil {
		l.places[place] = new(placeProfile)
	}
	return l.places[place]
}

// chargeSince books what the runtime has charged a tasklet at the place of its call.
func (l *launchProfile) chargeSince(t *Tasklet, before int64) {
	l.at(t.thread.Place()).instructions += t.charged() - before
}

// change notes that a tasklet does another kind of thing from now on.
func (l *launchProfile) change(t *Tasklet, kind string) {
	p, doing := t.pipe, &l.doing[t.id]
	l.shareOut(p)
	switch doing.kind {
	case record.InTransfer:
		l.at(t.thread.Place()).dma += p.now - doing.since
	case record.Idle:
		l.at(t.thread.Place()).waiting += p.now - doing.since
	}
	doing.kind, doing.since = kind, p.now
}

// shareOut books the time since the last change. The pipeline gets what the work done would have taken with all the
// tasklets running. The rest is lost, to DMA and to waiting in proportion to the tasklets in each.
func (l *launchProfile) shareOut(p *pipeline) {
	running, inDMA, spinning, all := 0, 0, 0, len(p.tasklets)
	for i, doing := range l.doing[:all] {
		switch doing.kind {
		case record.Computing:
			running++
		case record.InTransfer:
			inDMA++
		case record.Idle:
			if _, spins := p.tasklets[i].waiting.(mutexWait); spins {
				spinning++
			}
		}
	}
	if running < all {
		pace := float64(running*max(p.spacing, all)) / float64(all*max(p.spacing, running+spinning))
		lost := float64(p.now-l.until) * (1 - pace)
		toDMA := int64(lost * float64(inDMA) / float64(all-running))
		l.lostToDMA, l.lostToWaiting = l.lostToDMA+toDMA, l.lostToWaiting+int64(lost)-toDMA
	}
	l.until = p.now
}

// summary returns the launch's figures by line.
func (p *pipeline) summary() *kernelProfile {
	d, code := p.dpu, p.dpu.image.compiled.code
	k := &kernelProfile{name: d.image.compiled.name, Counters: d.counters, lostToDMA: p.profile.lostToDMA, lostToWaiting: p.profile.lostToWaiting, lines: map[wasm.Line]placeProfile{}}
	for place, instructions := range p.compiled.Instructions() {
		if instructions > 0 {
			k.addLine(code.Line(dpucode.Place(place)), placeProfile{instructions: instructions})
		}
	}
	for place, spent := range p.profile.places {
		k.addLine(code.Line(place), *spent)
	}
	return k
}

// A kernelProfile is the sum of some launches of one program.
type kernelProfile struct {
	name string
	Counters
	lostToDMA, lostToWaiting int64
	lines                    map[wasm.Line]placeProfile
}

func (k *kernelProfile) addLine(line wasm.Line, p placeProfile) {
	sum := k.lines[line]
	k.lines[line] = placeProfile{sum.instructions + p.instructions, sum.dma + p.dma, sum.waiting + p.waiting}
}

func (k *kernelProfile) add(launch *kernelProfile) {
	k.Counters = Counters{k.Cycles + launch.Cycles, k.Instructions + launch.Instructions, k.DMACycles + launch.DMACycles}
	k.lostToDMA, k.lostToWaiting = k.lostToDMA+launch.lostToDMA, k.lostToWaiting+launch.lostToWaiting
	for line, p := range launch.lines {
		k.addLine(line, p)
	}
}

// addTo adds the profile to that of the same program in a recording.
func (k *kernelProfile) addTo(r *record.Recorder) {
	i := slices.IndexFunc(r.Kernels, func(known record.Kernel) bool { return known.Program == k.name })
	if i < 0 {
		i, r.Kernels = len(r.Kernels), append(r.Kernels, record.Kernel{Program: k.name})
	}
	sum := &r.Kernels[i]
	dma, waiting := k.lostToDMA/ticksPerCycle, k.lostToWaiting/ticksPerCycle
	sum.Cycles, sum.DMACycles, sum.WaitingCycles = sum.Cycles+k.Cycles, sum.DMACycles+dma, sum.WaitingCycles+waiting
	sum.PipelineCycles = sum.Cycles - sum.DMACycles - sum.WaitingCycles
	sum.Instructions, sum.EngineCycles = sum.Instructions+k.Instructions, sum.EngineCycles+k.DMACycles
	sum.Limit = limitOf(sum)

	for _, line := range sum.Lines {
		k.addLine(wasm.Line{File: line.File, Number: line.Line}, placeProfile{line.Instructions, line.DMACycles * ticksPerCycle, line.WaitingCycles * ticksPerCycle})
	}
	sum.Lines = nil
	for line, p := range k.lines {
		sum.Lines = append(sum.Lines, record.KernelLine{
			File: line.File, Line: line.Number, Instructions: p.instructions, DMACycles: p.dma / ticksPerCycle, WaitingCycles: p.waiting / ticksPerCycle,
		})
	}
	slices.SortFunc(sum.Lines, func(a, b record.KernelLine) int {
		return cmp.Or(cmp.Compare(b.Instructions, a.Instructions), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

func limitOf(k *record.Kernel) string {
	// An engine that hardly rests sets the pace, however full the pipeline is beside it.
	const saturated = 0.9
	switch {
	case float64(k.EngineCycles) > saturated*float64(k.Cycles) && k.EngineCycles > k.Instructions, k.DMACycles > max(k.PipelineCycles, k.WaitingCycles):
		return "DMA"
	case k.WaitingCycles > k.PipelineCycles:
		return "waiting"
	}
	return "pipeline"
}

// noteProfiles records the launches that some DPUs have just computed.
func (o *observer) noteProfiles(dpus []*dpu) {
	var sum *kernelProfile
	for _, d := range dpus {
		switch launch := d.profile; {
		case launch == nil:
		case sum != nil && sum.name == launch.name:
			sum.add(launch)
		default:
			if sum != nil {
				sum.addTo(o.Recorder)
			}
			sum = launch
		}
		d.profile = nil
	}
	if sum != nil {
		sum.addTo(o.Recorder)
	}
}
