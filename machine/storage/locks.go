package storage

import (
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// Writes take two kinds of lock, and reads take none.

// A blockLock covers one block or stripe that writers fill in parts. One client
// writes to it at a time. Whole blocks need none, unless writes overlap.
type blockLock struct {
	holder, active int
	usableAt       sim.Time
	waiting        map[int][]func() // by client
	turns          []int            // the waiting clients, in order
}

// An objectLock is Lustre's extent lock on a file's data on one OST. The server
// widens it to the whole object, so any other client's write takes it away, once
// the OST has had time for what the holder wrote.
type objectLock struct {
	holder              int
	usableAt, flushedAt sim.Time
}

// writeLocked moves a portion once it has its locks.
func (f *File) writeLocked(r *request, p portion) {
	s, client := f.system, f.system.lockClient(r.client.Rank)
	write := func(done sim.Event) {
		granted := f.lockObject(client, p)
		r.lockedAt = max(r.lockedAt, granted)
		s.whenGranted(granted, sim.EventFunc(func() { s.transfer(r, p, done) }))
	}
	if !p.partial {
		write(r)
		return
	}
	lock := f.blockLocks[p.block]
	if lock == nil {
		if f.blockLocks == nil {
			f.blockLocks = map[sim.Bytes]*blockLock{}
		}
		lock = &blockLock{holder: client}
		f.blockLocks[p.block] = lock
	}
	s.acquire(lock, client, func() {
		write(sim.EventFunc(func() {
			if lock.active--; lock.active == 0 {
				s.handOver(lock)
			}
			r.Fire()
		}))
	})
}

func (s *System) acquire(lock *blockLock, client int, granted func()) {
	engine := s.network.Engine()
	if lock.holder == client && len(lock.turns) == 0 {
		lock.active++
		s.whenGranted(max(engine.Now(), lock.usableAt), sim.EventFunc(granted))
		return
	}
	if lock.waiting == nil {
		lock.waiting = map[int][]func(){}
	}
	if lock.waiting[client] == nil {
		lock.turns = append(lock.turns, client)
	}
	lock.waiting[client] = append(lock.waiting[client], granted)
	if lock.active == 0 {
		s.handOver(lock)
	}
}

// handOver gives an idle lock to the client that has waited longest, for all the writes that it has waiting.
func (s *System) handOver(lock *blockLock) {
	if len(lock.turns) == 0 {
		return
	}
	engine := s.network.Engine()
	lock.holder, lock.turns, lock.usableAt = lock.turns[0], lock.turns[1:], engine.Now()
	if s.lustre == nil { // on Lustre the object's lock moves too, and that is what takes the time
		lock.usableAt = lock.usableAt.Add(s.lockTime)
		s.activity.LockTransfers++
	}
	for _, granted := range lock.waiting[lock.holder] {
		lock.active++
		s.whenGranted(lock.usableAt, sim.EventFunc(granted))
	}
	delete(lock.waiting, lock.holder)
}

// lockObject returns when a client may start to write a portion.
func (f *File) lockObject(client int, p portion) sim.Time {
	s, now := f.system, f.system.network.Engine().Now()
	if s.lustre == nil || s.lockTime == 0 {
		return now
	}
	lock := f.objectLocks[p.ost]
	if lock == nil {
		if f.objectLocks == nil {
			f.objectLocks = map[int]*objectLock{}
		}
		lock = &objectLock{holder: client}
		f.objectLocks[p.ost] = lock
	}
	if lock.holder != client {
		lock.holder, lock.usableAt = client, max(now, lock.flushedAt).Add(s.lockTime)
		s.activity.LockTransfers++
	}
	start := max(now, lock.usableAt)
	lock.flushedAt = max(start, lock.flushedAt).Add(s.lustre.ostBandwidth.TimeFor(p.size))
	return start
}

func (s *System) whenGranted(at sim.Time, event sim.Event) {
	engine := s.network.Engine()
	if r := engine.Recorder(); r != nil {
		r.Follow(r.Limited(r.For(int64(engine.Now()), record.Waiting), int64(at), record.Waiting, Locks))
	}
	engine.At(at, event)
}
