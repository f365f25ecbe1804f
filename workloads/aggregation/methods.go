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
	// move writes the data of the rank's next chunk, or reads and returns it.
	move  func(chunk Chunk, data storage.Data) storage.Data
	close func() Report
}

func (r *run) open(world *mpi.Comm, file int, chunks []Chunk) access {
	if r.method == independent {
		return r.openIndependent(world, file)
	}
	c := world
	if len(r.groups) > 1 {
		c = world.FromGroup(r.groups[file])
	}
	if r.method == mpiIO {
		return r.openMPIIO(c, file, r.layout.files[file].calls-len(chunks))
	}
	f := Declare(c, r.content.fileName(file), r.direction, chunks, r.options)
	if r.direction == storage.Reading {
		return access{func(Chunk, storage.Data) storage.Data { return f.Read() }, f.Close}
	}
	return access{func(_ Chunk, data storage.Data) storage.Data { f.Write(data); return data }, f.Close}
}

// openMPIIO pads a rank's calls with empty ones, since all ranks must make as many.
func (r *run) openMPIIO(c *mpi.Comm, file, emptyCalls int) access {
	f := openCollective(c, r.content.fileName(file), r.direction, r.hints)
	return access{f.access, func() Report {
		for range emptyCalls {
			f.access(Chunk{}, storage.Data{})
		}
		return f.close()
	}}
}

func (r *run) openIndependent(c *mpi.Comm, file int) access {
	f := mpi.OpenFile(c, r.content.fileName(file))
	move := func(chunk Chunk, data storage.Data) storage.Data {
		if r.direction == storage.Reading {
			return f.ReadAt(chunk.Offset, chunk.Size)
		}
		f.WriteAt(chunk.Offset, data)
		return data
	}
	return access{move, func() Report { return Report{} }}
}
