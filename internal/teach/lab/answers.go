package lab

import (
	"sync"

	"hpcsim/sim"
)

// A key is the hash of a request.
type key [32]byte

// answers keeps the latest results. A class asks for the same few, and a scenario always gives the same.
type answers struct {
	mutex sync.Mutex
	lines map[key][]byte
	order []key
	size  int
}

func (a *answers) find(k key) []byte {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.lines[k]
}

func (a *answers) keep(k key, line []byte) {
	const mostBytes, mostAnswers = int(64 * sim.MiB), 4096
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.lines[k] != nil {
		return
	}
	a.lines[k], a.order, a.size = line, append(a.order, k), a.size+len(line)
	for ; a.size > mostBytes || len(a.order) > mostAnswers; a.order = a.order[1:] {
		a.size -= len(a.lines[a.order[0]])
		delete(a.lines, a.order[0])
	}
}
