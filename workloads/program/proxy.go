package program

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcsim/internal/base/private"
	"hpcsim/internal/input/sdk"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A proxy makes the calls of one of the program's ranks on the simulated machine.
type proxy struct {
	*run
	c     *mpi.Comm
	host  *host
	comms []*mpi.Comm // by the number that the rank knows them by
	// operations are those under way, by the rank's handle.
	operations map[int]*operation
	windows    map[*mpi.Comm]*window // by their own communicators

	computed, lastComputed sim.Time
	inFiles                sim.Time
	dpuHost                *dpuHost // nil unless it uses libdpu
	batch                  []call   // nil once all are handled
	handled                int
	call                   reader // the rest of the last of those
	spinning
	parking
	hasStarted, replying, hasFinished, hasExited bool
}

// A handler carries out one kind of call. If the rank waits for a reply, the handler calls reply after all else that takes time.
type handler func(p *proxy, in *reader)

// handlers has one for each name in the runtime's calls.def.
var handlers = map[string]handler{
	"init": (*proxy).initialise, "finalize": (*proxy).finalise, "exit": (*proxy).exit, "fail": outOfPlace, "answer": outOfPlace,
	"now": func(p *proxy, _ *reader) { p.reply() }, "read_clock": (*proxy).readClock, "sleep": (*proxy).sleep,
	"isend": (*proxy).isend, "irecv": (*proxy).irecv, "imrecv": (*proxy).imrecv, "probe": (*proxy).probe,
	"window_create": (*proxy).createWindow, "window_free": (*proxy).freeWindow, "window_part": (*proxy).sharedPart, "window_move": (*proxy).moveWindow,
	"window_attach": (*proxy).attach, "window_detach": (*proxy).detach, "window_step": (*proxy).stepWindow, "window_access": (*proxy).access,
	"wait": (*proxy).wait, "cancel": (*proxy).cancel, "forget": (*proxy).forget, "collective": (*proxy).collective,
	"dup": (*proxy).dup, "split": (*proxy).split, "from_group": (*proxy).fromGroup, "members": (*proxy).members, "graph": (*proxy).graph, "dims": (*proxy).dims,
	"file_open": inIO((*proxy).openFile), "file_close": inIO((*proxy).closeFile), "file_access": inIO((*proxy).accessFile), "file_sync": inIO((*proxy).syncFile), "note": (*proxy).note,
	"attach": (*proxy).attachDPUs, "request": (*proxy).request, "thread_request": (*proxy).threadRequest, "advance": (*proxy).advance,
	"file_resize": (*proxy).resizeFile, "file_pointer": (*proxy).moveFilePointer, "file_set_hints": inIO((*proxy).setFileHints), "file_get_hints": (*proxy).getFileHints,
}

var (
	callNames            = sdk.Calls()
	failCall, answerCall = slices.Index(callNames, "fail"), slices.Index(callNames, "answer")
	handlersByNumber     []handler
)

func init() {
	for _, name := range callNames {
		handlersByNumber = append(handlersByNumber, handlers[name])
	}
}

// handle takes the next call from the batch.
func (p *proxy) handle() {
	kind, work := p.batch[p.handled].kind, p.batch[p.handled].work
	if kind < 0 || kind >= len(handlersByNumber) || work < 0 {
		panic(errDamaged)
	}
	p.call, p.batch[p.handled] = p.batch[p.handled].in, call{}
	if p.handled++; p.handled == len(p.batch) {
		p.spareBatch, p.batch, p.handled = p.batch[:0], nil, 0
	}
	if p.lastComputed = p.workTime(work); p.lastComputed > 0 {
		p.withoutStack(p.compute, func() { p.carryOut(kind) })
	} else {
		p.carryOut(kind)
	}
}

func (p *proxy) carryOut(kind int) {
	spins := p.spins
	if handlersByNumber[kind](p, &p.call); p.spins == spins {
		p.spins = 0
	}
}

// lossOfLink returns what the end of the link means: nil if the rank's own process has simply exited.
func (p *proxy) lossOfLink(err error) error {
	if errors.Is(err, errDamaged) {
		return err
	} else if err = p.host.await(); err == nil && p.shares {
		return errors.New(`it ended the process that all ranks share; set workload.processes = "per-rank"`)
	}
	return err
}

// reply begins the message that lets the rank go on. No other rank may run until it is sent.
func (p *proxy) reply() *writer {
	if p.isAhead() {
		p.c.Process().Sleep(0) // so that the ranks' output and other effects come in the order of their times
	}
	p.replying = true
	out := p.host.begin(p.c.Rank(), resume)
	out.ints(int(p.c.Now()))
	return out
}

// answer sends the question that was begun, and returns the rank's answer. It may be called on behalf of another rank.
func (p *proxy) answer() (*reader, error) {
	batch, err := p.host.exchange()
	if err != nil {
		return nil, errors.Join(errors.New("it has ended"), p.lossOfLink(err))
	}
	c := batch.call()
	if c.kind == failCall {
		return nil, p.failure(&c.in)
	} else if c.kind != answerCall {
		return nil, errDamaged
	}
	return &c.in, nil
}

// mustAnswer is answer for the middle of a run, which it ends if there is none.
func (p *proxy) mustAnswer() (*reader, bool) {
	in, err := p.answer()
	if err != nil {
		engine := p.world.Network().Engine()
		engine.Fail(fmt.Errorf("rank %d at virtual time %v: %w", p.c.Rank(), engine.Now(), err))
	}
	return in, err == nil
}

// repeatableOrigin is where the calendar begins in a run whose computing is not measured, so that the whole run repeats.
var repeatableOrigin = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func (p *proxy) initialise(*reader) {
	p.usedMPI, p.comms, p.operations = true, []*mpi.Comm{worldID: p.c, selfID: nil}, map[int]*operation{}
	out := p.reply()
	out.ints(p.c.Rank(), p.c.Size(), p.c.NodeOf(p.c.Rank()))
	p.writeClocks(out)
}

func (p *proxy) writeClocks(out *writer) {
	const monotonicOrigin = 1000 * time.Second
	origin := repeatableOrigin
	if p.computing == measured {
		origin = p.began
	}
	out.ints(slices.Index(computings, p.computing), int(origin.UnixNano()), int(monotonicOrigin))
}

// finalising is the wait of a rank for all others to reach MPI_Finalize, which takes no time. Until then they may need it for an answer.
type finalising struct{}

func (finalising) Describe() (class, detail string) { return "in MPI_Finalize", "in MPI_Finalize" }

func (p *proxy) finalise(*reader) {
	p.whenCaughtUp(func() {
		if p.finish(); p.finished == len(p.proxies) {
			p.reply()
			return
		}
		p.finishing = append(p.finishing, p.c.Process())
		p.withoutStack(func() { private.Of(p.c.Process()).Park(finalising{}) }, func() { p.reply() })
	})
}

func (p *proxy) finish() {
	if p.isAhead() {
		p.c.Process().Sleep(0)
	}
	p.c.EndTiming()
	p.hasFinished, p.elapsed = true, max(p.elapsed, p.c.Now())
	if p.finished++; p.finished == len(p.proxies) {
		for _, waiting := range p.finishing {
			waiting.Wake()
		}
		p.c.Process().Sleep(0)
	}
}

func (p *proxy) exit(in *reader) {
	if status := in.int(); status != 0 {
		p.endWith(exitError(status))
	} else {
		p.endWith(nil)
	}
}

func (p *proxy) endWith(err error) {
	p.dpuHost.close()
	switch p.hasExited = true; {
	case err != nil && (!p.hasFinished || p.shares && p.host.ended != nil):
		p.c.Abort(err)
	case err != nil && p.lateFailure == nil:
		p.lateFailure = fmt.Errorf("rank %d at virtual time %v, after MPI_Finalize: %w", p.c.Rank(), p.c.Now(), err)
	case !p.hasFinished:
		if p.comms != nil {
			p.world.Network().Omit("a rank ended without calling MPI_Finalize")
		}
		p.finish()
	}
}

// outOfPlace stands for the calls that are taken from a batch before it is handled.
func outOfPlace(*proxy, *reader) { panic(errDamaged) }

func (p *proxy) failure(in *reader) error {
	text := string(in.block())
	if place := p.placeOf(in); place != "" {
		text += "\n  --> " + place
	}
	return errors.New(text)
}
