package aggregation

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
)

// A method is a way for data to reach a file.
type method string

const (
	tapioca     method = "tapioca"
	mpiIO       method = "mpi-io"
	independent method = "independent"
)

// An access is one rank's use of a file by some method.
type access struct {
	// call writes the rank's next chunks, or reads them and checks what it got.
	call  func(chunks []Chunk)
	close func() Report
}

// open is for the methods whose ranks have a stack.
func (r *run) open(world *mpi.Comm, file int) access {
	if r.method == independent {
		return r.openIndependent(world, r.names[file])
	}
	own := r.openOnEveryRank(world, file)
	return r.openMPIIO(r.ranksOf(world, file), file, own)
}

// openOnEveryRank returns nil if only the aggregators open a file.
func (r *run) openOnEveryRank(world *mpi.Comm, file int) *mpi.File {
	if r.deferredOpen {
		return nil
	}
	return mpi.OpenFile(world, r.names[file])
}

// ranksOf returns the communicator of a file.
func (r *run) ranksOf(world *mpi.Comm, file int) *mpi.Comm {
	if len(r.groups) == 1 {
		return world
	}
	return world.FromGroup(r.groups[file])
}

// openMPIIO pads a rank's calls with empty ones, since all ranks must make as many.
func (r *run) openMPIIO(c *mpi.Comm, file int, own *mpi.File) access {
	f, me, left := openCollective(c, r.names[file], r.driver, own), c.WorldRank(c.Rank()), r.layout.files[file].calls
	r.logs[file].collective = f.shared
	call := func(chunks []Chunk) {
		var data storage.Space
		for _, chunk := range chunks {
			if r.direction == storage.Writing {
				data.Write(chunk.Offset, r.content.of(me, chunk))
			}
		}
		f.access(chunks, &data)
		for _, chunk := range chunks {
			if r.direction == storage.Reading {
				r.content.checkRead(c, me, chunk, data.Read(chunk.Offset, chunk.Size))
			}
		}
		left--
	}
	return access{call, func() Report {
		for left > 0 {
			call(nil)
		}
		return f.close()
	}}
}

func (r *run) openIndependent(c *mpi.Comm, name string) access {
	f := mpi.OpenFile(c, name)
	call := func(chunks []Chunk) {
		for _, chunk := range chunks {
			if r.direction == storage.Writing {
				f.WriteAt(chunk.Offset, r.content.of(c.Rank(), chunk))
			} else {
				r.content.checkRead(c, c.Rank(), chunk, f.ReadAt(chunk.Offset, chunk.Size))
			}
		}
	}
	return access{call, func() Report { f.Close(); return Report{} }}
}
