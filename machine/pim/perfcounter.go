package pim

// counted is what a DPU's performance counter counts, by the SDK's numbers.
type counted int

const (
	keepCounting counted = iota
	countCycles
	countInstructions
	countNothing
)

// A perfCounter keeps its value from launch to launch, and stands still in between. It counts cycles until it is configured.
type perfCounter struct {
	what counted
	// offset is its value less what the present launch has counted.
	offset int64
}

func (c *perfCounter) value(p *pipeline) int64 {
	switch c.what {
	case countNothing:
		return c.offset
	case countInstructions:
		return c.offset + p.issued()
	}
	return c.offset + p.now/ticksPerCycle
}

// issued returns the instructions that the tasklets have executed by now, without those that they are still paying for.
func (p *pipeline) issued() int64 {
	unpaid := int64(0)
	for _, mark := range p.due[:len(p.tasklets)] {
		if mark != notDue {
			unpaid += mark/slots - p.progress
		}
	}
	return p.instructions - unpaid/ticksPerCycle
}

// useCounter reads the counter, and then configures it.
func (t *compiledTasklet) useCounter(what counted, reset bool) uint64 {
	// The instruction reads all but the low 4 of 36 bits, and the routine shifts them back.
	const visibleBits, untilReading, afterReading = (1<<32 - 1) << 4, 2, 5
	t.spend(untilReading)
	c := &t.dpu.counter
	value := c.value(t.pipe)
	if what != keepCounting {
		c.what = what
	}
	if c.offset += value - c.value(t.pipe); reset {
		c.offset -= value
	}
	t.Charge(afterReading)
	return uint64(value) & visibleBits
}
