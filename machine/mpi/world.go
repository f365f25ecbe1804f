package mpi

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A World is one MPI job on a machine. It runs once.
type World struct {
	door[privateWorld]
	config    Config
	engine    *sim.Engine
	network   *machine.Network
	job       *machine.Job
	storage   *storage.System
	seed      int64
	guestName string // empty for the scenario's own job

	ranks         []rank
	handles       []handle            // on the world, by rank
	states        prefetch.Array      // see KeepWarm
	interfaces    []machine.Interface // by rank; nil if a node has one
	multihomed    bool                // they are on different routers
	vias          map[*message]Via    // of those that name any and have not left, since a message has no room
	copyingUntil  []sim.Time          // by rank; nil until a copy takes time
	ready         readyRanks
	background    background
	matching      matching
	wildcardLog   wildcardLog
	communicators []*communicator
	cohorts       map[cohortKey]*cohort // that have not begun
	elapsed       sim.Time
	unfenced      []int // puts and gets, by rank; nil until there is a window
	windows       []*sharedWindow
	messages      int64
	algorithms    map[Collective]Algorithm

	terms recentTerms

	spareMessages pool.Pool[message]
	spareRequests pool.Pool[request]
	sparePuts     pool.Pool[access]
	spareBursts   pool.Pool[burst]
	mailboxes     pool.Pool[mailbox]
	spareEntrants map[int][][]entrant // by the size of a communicator
}

// NewWorld prepares a job. Most users get one from a platform.
func NewWorld(config Config, network *machine.Network, job *machine.Job, files *storage.System, seed int64) *World {
	return &World{
		config: config, engine: network.Engine(), network: network, job: job, storage: files, seed: seed,
		algorithms: map[Collective]Algorithm{}, spareEntrants: map[int][][]entrant{},
	}
}

// SetGuest names a job that runs beside the scenario's own, for messages.
//
// Deprecated: only the platform needs it. Get a world from a platform, which names it.
func (w *World) SetGuest(name string) { w.guestName = name }

// Run runs body on every rank, until all have returned or the run fails.
func (w *World) Run(ctx context.Context, body func(c *Comm)) error {
	if err := w.Start(body); err != nil {
		return err
	}
	return w.runToEnd(ctx)
}

func (w *World) runToEnd(ctx context.Context) error {
	if err := w.engine.Run(ctx); err != nil {
		return err
	}
	return w.Finish()
}

// Start starts body on every rank at the engine's present time, and leaves it to the caller to run the
// engine. Several worlds on one network may be started, also at different times.
func (w *World) Start(body func(c *Comm)) error { return w.start(body, false) }

func (w *World) start(body func(c *Comm), stackless bool) error {
	if w.ranks != nil {
		return errors.New("this world has run already; start another")
	}
	w.ranks = make([]rank, w.job.Ranks())
	w.ready.world, w.interfaces = w, w.job.Interfaces(w.network.Spec())
	w.multihomed = isMultihomed(w.network.Topology())
	everyone := w.newCommunicator(len(w.ranks), nil)
	w.handles = make([]handle, len(w.ranks))
	run := func(p *sim.Process) {
		if w.guestName != "" {
			p.Thread().Guest()
		}
		if body(&w.handles[p.ID()].Comm); !private.Of(p).Waits() {
			w.elapsed = max(w.elapsed, p.Now())
		}
	}
	kind := strings.TrimSpace(w.guestName + " rank")
	for id := range w.ranks {
		r := &w.ranks[id]
		*r = rank{world: w, id: int32(id), node: int32(w.job.NodeOf(id))}
		if w.handles[id].open(r, everyone, id); stackless {
			private.Of(w.engine).SpawnStackless(&r.process, kind, id, run)
		} else {
			w.engine.SpawnIn(&r.process, kind, id, run)
		}
	}
	return nil
}

// Finish reports what the ranks left undone, such as a message that nobody received. It follows the engine's run.
func (w *World) Finish() error {
	if err := w.leftovers(); err != nil {
		return fmt.Errorf("by the end at virtual time %v, %w", w.elapsed, err)
	}
	return nil
}

// Elapsed returns the time at which the last rank returned, or the last write ended if no rank waited for it.
func (w *World) Elapsed() sim.Time { return w.elapsed }

// Messages returns the number of messages, puts and gets so far, those of collectives included.
func (w *World) Messages() int64 { return w.messages }

// Algorithm returns the algorithm that last ran a collective, or "" if none has.
func (w *World) Algorithm(collective Collective) Algorithm { return w.algorithms[collective] }

// Network returns the network that the job runs on.
func (w *World) Network() *machine.Network { return w.network }

// Job returns the placement of the ranks.
func (w *World) Job() *machine.Job { return w.job }

// Storage returns the files and the way to them.
func (w *World) Storage() *storage.System { return w.storage }
