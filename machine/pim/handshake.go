package pim

import "fmt"

// A handshake is the state of one tasklet as a notifier.
type handshake struct {
	waiter    *Tasklet
	notifying bool
}

// Instructions of the runtime's routines with their calls, before and after the two sides meet.
const (
	notifyBefore, notifyAfter = 10, 4
	waitBefore, waitAfter     = 11, 5
)

// Notify meets the tasklet that calls WaitFor with this one's number, and sleeps until it does.
func (t *Tasklet) Notify() {
	t.spend(notifyBefore)
	if t.shake.waiter != nil {
		t.pipe.wake(t.shake.waiter)
		t.shake.waiter = nil
	} else {
		t.shake.notifying = true
		t.sleep(waiterWait{})
	}
	t.Charge(notifyAfter)
}

// WaitFor sleeps until a tasklet calls Notify. Only one may wait for it at a time.
func (t *Tasklet) WaitFor(id int) {
	if id < 0 || id >= t.Count() || id == t.id {
		t.fail(badSync, "there is no other tasklet %d to wait for, among %d", id, t.Count())
	}
	notifier := &t.pipe.tasklets[id]
	t.spend(waitBefore)
	switch {
	case notifier.shake.waiter != nil:
		t.fail(badSync, "tasklet %d is waiting for tasklet %d already", notifier.shake.waiter.id, id)
	case notifier.shake.notifying:
		notifier.shake.notifying = false
		t.pipe.wake(notifier)
	default:
		notifier.shake.waiter = t
		t.sleep(notifierWait(id))
	}
	t.Charge(waitAfter)
}

type waiterWait struct{}

func (waiterWait) String() string { return "in Notify, for a tasklet to wait for it" }

type notifierWait int

func (w notifierWait) String() string { return fmt.Sprintf("for tasklet %d to notify", int(w)) }
