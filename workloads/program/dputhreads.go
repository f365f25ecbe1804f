package program

import (
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine/pim"
	"hpcsim/sim"
)

// A dpuThread makes the requests of one thread of a host. While no other is at work, the rank's own process
// makes them. Otherwise each has a process, and the runtime's devices.c says when time may pass.
type dpuThread struct {
	host    *dpuHost
	number  int // from 1 for the program's own threads, and from -1 for callbacks
	process *sim.Process
	driver  *pim.Host

	// next is the request that it is about to make, after some work.
	next *reader
	work int
	idle bool
	// release ends a callback's hold on its ranks.
	release func(error)
	ended   bool

	lastWork     sim.Time
	polls        int // in a row
	pollingSince sim.Time
}

// threading is the state of a host whose threads wait side by side.
type threading struct {
	threads map[int]*dpuThread
	answers writer
	// answered counts those in answers. advancing is true while the proxy waits for one, for the advances-th time.
	answered, advances int
	advancing          bool

	// callbacksDue have not been handed to the dispatcher, and turns are those of them that could run.
	callbacksDue, callbacksBegun int
	turns                        []turn
	hasDispatcher                bool
	idleDispatcher               *sim.Process
}

// A turn is a call of a callback, by its address in the host. It has no thread if it is to be skipped.
type turn struct{ callback, index, thread int }

type threadWait string

func (w threadWait) Describe() (class, detail string) { return string(w), string(w) }

func (p *proxy) mustHaveDPUHost() *dpuHost {
	if p.dpuHost == nil {
		panic(errDamaged)
	}
	return p.dpuHost
}

func (p *proxy) request(in *reader) {
	t := &p.mustHaveDPUHost().main
	t.lastWork = p.lastComputed
	answer := t.perform(in)
	p.reply().block(answer)
}

func (p *proxy) threadRequest(in *reader) {
	d, number := p.mustHaveDPUHost(), in.int()
	t := d.threads[number]
	if t == nil {
		t = d.startThread("host thread", number, pim.Set{})
	}
	t.work = in.int()
	if t.next = (&reader{slices.Clone(in.rest)}); t.idle {
		t.process.Wake()
	}
}

func (d *dpuHost) startThread(kind string, number int, held pim.Set) *dpuThread {
	t := &dpuThread{host: d, number: number}
	t.process = d.engine().Spawn(kind, max(number, -number), func(*sim.Process) { t.serve() })
	t.driver, d.threads[number] = private.Of(d.main.driver).Thread(t.process, held), t
	return t
}

func (d *dpuHost) engine() *sim.Engine { return d.world.Network().Engine() }

func (t *dpuThread) serve() {
	d := t.host
	t.process.Thread().Guest()
	for !t.ended && !d.closed {
		if t.idle = t.next == nil; t.idle {
			t.process.Block(threadWait("outside libdpu, as on a mutex"), nil)
			continue
		}
		in := t.next
		t.next, t.lastWork = nil, d.workTime(t.work)
		t.process.Sleep(sim.Seconds(t.lastWork.Seconds() / d.dpus.hostSpeed))
		answer := t.perform(in)
		d.answers.ints(t.number)
		d.answers.block(answer)
		if d.answered++; d.advancing {
			d.c.Process().Wake()
		}
	}
	if delete(d.threads, t.number); t.release != nil {
		t.release(nil)
	}
}

// advance lets time pass until a thread has its answer, or for at most some nanoseconds.
func (p *proxy) advance(in *reader) {
	d, most := p.mustHaveDPUHost(), in.int()
	if d.advances++; most >= 0 {
		if p.computing != measured {
			p.world.Network().Omit("a thread of the host kept running for over a second while others waited, so time passed at its pace on this computer")
		}
		this := d.advances
		d.engine().At(p.c.Now().Add(sim.Nanosecond.Times(most)), sim.EventFunc(func() {
			if d.advancing && d.advances == this {
				p.c.Process().Wake()
			}
		}))
	}
	if before, booked := p.c.Now(), d.main.driver.Times().Total(); d.answered == 0 {
		d.advancing = true
		p.c.Process().Block(threadWait("for threads of its own, which all wait too"), nil)
		d.advancing = false
		p.dpus.ownTime[p.c.Rank()] += p.c.Now() - before - (d.main.driver.Times().Total() - booked)
	}
	out := p.reply()
	out.ints(d.answered)
	out.bytes = append(out.bytes, d.answers.bytes...)
	d.answered, d.answers.bytes = 0, d.answers.bytes[:0]
}

// close lets the threads of an ended process end. A nil host is one that never used DPUs.
func (d *dpuHost) close() {
	if d == nil {
		return
	}
	d.closed = true
	for _, number := range sortedKeys(d.threads) {
		if t := d.threads[number]; t.idle {
			t.process.Wake()
		}
	}
	d.wakeDispatcher()
}

func (t *dpuThread) wait(d sim.Time) {
	t.process.ChargeFor(record.Waiting, d)
	t.process.Sleep(0)
}

func (t *dpuThread) sleep(in *reader, _ *writer) error {
	d := sim.Nanosecond.Times(in.int())
	if t.wait(d); t == &t.host.main {
		t.host.dpus.ownTime[t.host.c.Rank()] += d
	}
	return nil
}

func (t *dpuThread) readClock(*reader, *writer) error {
	const longestStep, many = 10 * sim.Microsecond, 4096
	if t.lastWork >= mostSpinWork {
		return nil
	}
	if t.wait(min(t.pollStep(), longestStep)); t.polls == many {
		t.host.world.Network().Omit("the host read the clock thousands of times in a row, so each reading was given up to 10 µs; a loop with a fixed number of them comes out too slow")
	}
	return nil
}

// pollStep returns the time of a request that found nothing new. From the third in a row on, it is a thousandth of the wait.
func (t *dpuThread) pollStep() sim.Time {
	if t.polls++; t.polls <= 2 {
		t.pollingSince = t.process.Now()
		return 0
	}
	return max((t.process.Now()-t.pollingSince)/1000, firstSpin)
}

func (t *dpuThread) callback(in *reader, out *writer) error {
	d, set, address, once, blocks := t.host, t.readSet(in), in.int(), in.bool(), in.bool()
	parts := set.Ranks()
	if len(parts) == 0 {
		return set.Sync()
	} else if once {
		parts = []pim.Set{set}
	}
	d.callbacksDue += len(parts)
	for index, part := range parts {
		private.Of(t.driver).Callback(part, blocks, func(failed bool, release func(error)) {
			next := turn{callback: address, index: index}
			if failed || d.closed {
				release(nil)
			} else {
				held := part
				if !blocks {
					held = pim.Set{}
				}
				d.callbacksBegun++
				next.thread = -d.callbacksBegun
				d.startThread("callback", next.thread, held).release = release
			}
			d.turns = append(d.turns, next)
			d.wakeDispatcher()
		})
	}
	out.ints(number(!d.hasDispatcher))
	d.hasDispatcher = true
	return nil
}

func (d *dpuHost) wakeDispatcher() {
	if d.idleDispatcher != nil {
		d.idleDispatcher.Wake()
	}
}

func (t *dpuThread) nextCallback(_ *reader, out *writer) error {
	d := t.host
	for d.callbacksDue > 0 && len(d.turns) == 0 && !d.closed {
		d.idleDispatcher = t.process
		t.process.Block(threadWait("for the turn of a callback"), nil)
		d.idleDispatcher = nil
	}
	var next turn
	if len(d.turns) > 0 {
		next, d.turns = d.turns[0], d.turns[1:]
		d.callbacksDue--
	} else {
		d.hasDispatcher, t.ended = false, true
	}
	out.ints(next.callback, next.index, next.thread)
	return nil
}

func (t *dpuThread) endCallback(in *reader, _ *writer) error {
	err, release := readStatus(in), t.release
	if release == nil {
		panic(errDamaged)
	} else if failure := private.Of(t.driver).Settle(); err == nil {
		err = failure
	}
	t.release, t.ended = nil, true
	release(err)
	return nil
}
