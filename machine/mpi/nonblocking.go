package mpi

// A collectiveRequest is a collective that goes on while its rank does something else.
// The rank waits for it as for any other request.
type collectiveRequest struct {
	Request
	runner runner
}

// start enters the collective that join enters, and returns at once.
func (c *Comm) start(join func() *call) *collectiveRequest {
	r, joined := c.self, join()
	if joined.entered == 1 {
		joined.context = c.group.context(nonblockingSteps)
	} else if !joined.isNonblocking() {
		joined.disagreeOnBlocking(r)
	}
	started := &collectiveRequest{
		Request{request{rank: r, kind: inCollective, call: joined}},
		runner{rank: r, call: joined, index: int32(c.index), active: true, inBackground: true},
	}
	r.world.background.add(started)
	r.process.Thread().Act()
	r.world.engine.At(r.process.Now(), &started.runner)
	return started
}

// wait blocks until the rank's part is over, and returns the payload, which has its result.
func (c *collectiveRequest) wait() payload {
	c.Wait()
	return c.request.call.payload
}
