package aggregation

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/workloads/internal/script"
)

// An application is the state of a rank that uses TAPIOCA.
type application struct {
	run   *run
	world *mpi.Comm
	at    script.Place
	index int32 // of its file
	file  File
}

// usingTAPIOCA declares a rank's chunks, writes or reads them, and closes the file.
var usingTAPIOCA = script.Of(
	script.Do(
		(*application).prepare,
		func(a *application) { a.file.handle = a.run.openOnEveryRank(a.world, int(a.index)) },
		func(a *application) { a.file.comm = a.run.ranksOf(a.world, int(a.index)) },
	),
	onFile(declaring),
	script.Do(func(a *application) { a.run.noteOpened(a.world, int(a.index)) }),
	script.Either(func(a *application) bool { return a.run.direction == storage.Writing },
		script.While(func(a *application) bool { return a.file.calls < len(a.file.chunks) },
			script.Do((*application).writeUntilFence),
			onFile(endingWrite),
		),
		script.Do(func(a *application) { a.world.WithStack(a.read) }),
	),
	onFile(closing),
	script.Do(func(a *application) { a.run.noteClosed(a.world, int(a.index), a.file.report()) }),
)

func onFile(s script.Script[*File]) script.Script[*application] {
	return script.On(func(a *application) *File { return &a.file }, s)
}

func (a *application) prepare() {
	r, me := a.run, a.world.Rank()
	a.index = r.layout.fileOf[me]
	a.file.name, a.file.direction, a.file.options, a.file.chunks = r.names[a.index], r.direction, &r.options, r.layout.chunks(me)
}

func (a *application) writeUntilFence() {
	for f, me := &a.file, a.world.Rank(); f.beginWrite(a.run.content.of(me, f.chunks[f.calls])); {
	}
}

func (a *application) read() {
	for _, chunk := range a.file.chunks {
		a.run.content.checkRead(a.world, a.world.Rank(), chunk, a.file.Read())
	}
}
