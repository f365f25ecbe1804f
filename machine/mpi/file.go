package mpi

import (
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A File is one rank's handle on a file. Its reads and writes are independent of other ranks.
type File struct {
	owner  *member
	file   *storage.File
	client storage.Client
}

// OpenFile opens a file for the calling rank alone, and creates it if it is not there. It blocks
// until the file's metadata server has answered.
func OpenFile(c *Comm, name string) *File {
	f := &File{c.member, c.self.world.storage.Open(name), storage.Client{Rank: int(c.self.id)}}
	f.askMetadataServer(f.file.Open)
	return f
}

// Close blocks until the file's metadata server has answered. It does not wait for reads or writes
// that are under way. A file that is never closed costs no close.
func (f *File) Close() { f.askMetadataServer(f.file.Close) }

func (f *File) askMetadataServer(operation func(storage.Client, sim.Event)) {
	if !f.owner.self.world.storage.TimesMetadata() {
		return
	}
	r := new(Request)
	f.begin(&r.request, 0, 0, func() { operation(f.client, sim.EventFunc(r.request.complete)) })
	WaitAll(r)
}

// From returns a handle whose data lies in a given kind of buffer, such as a slower memory tier.
func (f *File) From(buffer machine.Buffer) *File {
	f.owner.self.checkBuffer(buffer)
	return &File{f.owner, f.file, storage.Client{Rank: f.client.Rank, Buffer: buffer}}
}

// begin schedules the start of an access at the caller's own time.
func (f *File) begin(req *request, offset, size sim.Bytes, start sim.EventFunc) {
	r := f.owner.self
	if offset < 0 || size < 0 || offset+size < 0 {
		r.abort("a file has no %d bytes at offset %d", size, offset)
	}
	r.process.Thread().Feature(int(r.id))
	req.rank, req.kind = r, accessingFile
	r.world.engine.At(r.process.Now(), start)
}

// IwriteAt starts to write data at an offset.
func (f *File) IwriteAt(offset sim.Bytes, data storage.Data) *Request {
	r := new(Request)
	f.begin(&r.request, offset, data.Size(), func() {
		f.file.Write(f.client, offset, data, sim.EventFunc(func() {
			world := f.owner.self.world
			world.elapsed = max(world.elapsed, world.engine.Now())
			r.request.complete()
		}))
	})
	return r
}

// IreadAt starts to read size bytes at an offset. Bytes that were never written read as zero, and those past the end of
// the file take no time: see [storage.File.Read].
func (f *File) IreadAt(offset, size sim.Bytes) *Pending[storage.Data] {
	p := new(Pending[storage.Data])
	f.begin(&p.request, offset, size, func() {
		f.file.Read(f.client, offset, size, func(data storage.Data) {
			p.request.content = content{value: data, size: size}
			p.request.complete()
		})
	})
	return p
}

// WriteAt writes data at an offset, and blocks until it is stored.
func (f *File) WriteAt(offset sim.Bytes, data storage.Data) { f.IwriteAt(offset, data).Wait() }

// ReadAt reads size bytes at an offset.
func (f *File) ReadAt(offset, size sim.Bytes) storage.Data {
	data, _ := f.IreadAt(offset, size).Wait()
	return data
}
