package pim

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"hpcsim/internal/base/panics"
	"hpcsim/machine/pim/internal/dpucode"
)

// The causes of a fault.
const (
	heapFull       = "the WRAM heap is full"
	divisionByZero = dpucode.DivisionByZero
	logFull        = "the log is full"
	badDMA         = "bad DMA"
	badAccess      = dpucode.BadAccess
	badCharge      = "bad charge"
	badSymbol      = "bad symbol"
	badSync        = "bad synchronisation"
	kernelPanic    = "panic"
)

// unwinding is the private panic that ends a tasklet early.
type unwinding struct{}

// fail stops the DPU. It does not return.
func (t *Tasklet) fail(cause, format string, args ...any) {
	t.report(cause, fmt.Sprintf(format, args...))
	panic(unwinding{})
}

func (t *Tasklet) report(cause, detail string) {
	if p := t.pipe; p.err == nil {
		p.err = ErrFault.because("DPU %d, tasklet %d, at %s: %s: %s", p.dpu.index, t.id, t.kernelPlace(), cause, detail)
	}
}

// catch turns a panic in a kernel into a fault.
func (t *Tasklet) catch() {
	switch value := recover().(type) {
	case nil, unwinding:
	case runtime.Error:
		cause := kernelPanic
		if strings.Contains(value.Error(), "divide by zero") {
			cause = divisionByZero
		}
		t.report(cause, value.Error())
	default:
		t.report(kernelPanic, fmt.Sprint(value))
	}
}

// kernelPlace returns the file and line of the innermost caller that is a kernel's own code. It
// stands for the program counter.
func (t *Tasklet) kernelPlace() string {
	if t.thread != nil {
		return t.pipe.dpu.image.compiled.code.Line(t.thread.Place()).String()
	}
	return cmp.Or(panics.LineOutside("runtime.", "iter.", "hpcsim/machine/pim."), "the end of the kernel")
}

// deadlock describes the tasklets that have not ended, when nothing is left to happen.
func (p *pipeline) deadlock() error {
	var lines []string
	for i := range p.tasklets {
		if t := &p.tasklets[i]; !t.ended {
			wait := t.waiting.String()
			t.unwind()
			lines = append(lines, fmt.Sprintf("\n  tasklet %d, at %s, waits %s", t.id, t.place, wait))
		}
	}
	if lines == nil {
		return nil
	}
	return ErrFault.because("DPU %d: deadlock at cycle %d, with %d of %d tasklets ended%s", p.dpu.index, p.cycles(), len(p.tasklets)-len(lines), len(p.tasklets), strings.Join(lines, ""))
}
