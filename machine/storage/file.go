package storage

import "hpcsim/sim"

// A File is a file on the simulated storage.
type File struct {
	// Content may be set before a run and checked after it, at no cost in time.
	Content Space

	system  *System
	written sim.Bytes
	busy    sim.Stopwatch
}

// Open returns the file of that name, empty if it is new.
func (s *System) Open(name string) *File {
	if s.files[name] == nil {
		s.files[name] = &File{system: s}
	}
	return s.files[name]
}

// Write starts a write, and fires done when the data is stored.
// Content records it even when the target discards it, so that the run can still be checked.
func (f *File) Write(client Client, offset sim.Bytes, data Data, done sim.Event) {
	f.request(Writing, client, data.Size(), func() {
		f.Content.Write(offset, data)
		f.written += data.Size()
		done.Fire()
	})
}

// Read starts a read, and calls done with the data.
func (f *File) Read(client Client, offset, size sim.Bytes, done func(Data)) {
	f.request(Reading, client, size, func() { done(f.Content.Read(offset, size)) })
}

func (f *File) request(direction Direction, client Client, size sim.Bytes, done func()) {
	engine := f.system.network.Engine()
	f.busy.Start(engine.Now())
	f.system.transfer(direction, client, size, sim.EventFunc(func() {
		f.busy.Stop(engine.Now())
		done()
	}))
}

// Written returns the bytes of all finished writes, those that overlap included.
func (f *File) Written() sim.Bytes { return f.written }

// BusyTime returns how long at least one request on the file has been under way.
func (f *File) BusyTime() sim.Time { return f.busy.Total() }
