package program

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/base/private"
	"hpcsim/machine/pim"
	"hpcsim/sim"
)

// A dpuHost is a process of the program that uses libdpu. It serves that library's requests.
type dpuHost struct {
	*proxy
	memory memory
	main   dpuThread
	ranks  map[int]pim.Set // those that it has, by their numbers in the server
	meter  meter
	threading
	// closed is true once the process has ended. What it left in the ranks' queues then touches it no more.
	closed bool
}

// A request carries out one of libdpu's, and writes the answer.
type request func(t *dpuThread, in *reader, out *writer) error

var requests map[string]request

func init() {
	requests = map[string]request{
		"clock": (*dpuThread).readClock, "sleep": (*dpuThread).sleep, "exit": func(*dpuThread, *reader, *writer) error { return nil },
		"refuse":   func(_ *dpuThread, in *reader, _ *writer) error { return readStatus(in) },
		"describe": (*dpuThread).describe, "alloc": (*dpuThread).alloc, "free": (*dpuThread).free, "energy": (*dpuThread).energy,
		"load_file": (*dpuThread).loadFile, "load_memory": (*dpuThread).loadMemory, "symbol": (*dpuThread).symbol,
		"launch": (*dpuThread).launch, "status": (*dpuThread).status, "log": (*dpuThread).log,
		"sync":     func(t *dpuThread, in *reader, _ *writer) error { return t.readSet(in).Sync() },
		"transfer": (*dpuThread).transfer, "scatter": (*dpuThread).scatter,
		"callback": (*dpuThread).callback, "next_callback": (*dpuThread).nextCallback, "end_callback": (*dpuThread).endCallback,
	}
}

// attachDPUs begins a process that uses libdpu. A script may run several, one after another.
func (p *proxy) attachDPUs(in *reader) {
	if p.dpus.config == nil {
		p.c.Abort(errors.New("it uses DPUs, and the machine has none; " + giveDPUs))
	}
	d := &dpuHost{proxy: p, ranks: map[int]pim.Set{}, threading: threading{threads: map[int]*dpuThread{}}}
	d.memory, d.main = memory{host: d, pid: in.int()}, dpuThread{host: d, process: p.c.Process()}
	if earlier := p.dpuHost; earlier != nil {
		earlier.close()
		earlier.releaseRanks()
		d.main.driver = earlier.main.driver
	} else {
		d.main.driver = private.Of(p.dpus.cluster).Host(p.c.Process(), p.c.NodeOf(p.c.Rank()), p.dpus.inNetwork)
	}
	p.dpuHost = d
	p.writeClocks(p.reply())
}

// releaseRanks frees what an ended process did not.
func (d *dpuHost) releaseRanks() {
	for _, ranks := range d.meter.allocations {
		_ = d.main.join(ranks).Free()
	}
}

// perform carries out a request. Its answer begins with the name of an error and its cause, or two empty texts.
func (t *dpuThread) perform(in *reader) []byte {
	name := string(in.block())
	carryOut := requests[name]
	if carryOut == nil {
		t.process.Abort(fmt.Errorf("its libdpu asks for %q, which this hpcsim does not know; run `hpcsim sdk` again", name))
	}
	var head, body writer
	polls := t.polls
	status, cause := pim.Status(""), ""
	if err := carryOut(t, in, &body); err != nil {
		if !errors.As(err, &status) {
			status = pim.ErrInvalidProgram
		}
		cause = causeOf(status, err)
		t.host.dpus.noteError(status, cause)
	}
	if t.polls == polls {
		t.polls = 0
	}
	head.block(block(status))
	head.block(block(cause))
	return append(head.bytes, body.bytes...)
}

func causeOf(status pim.Status, err error) string {
	return strings.TrimPrefix(err.Error(), string(status)+": ")
}

func refusal(status pim.Status, format string, args ...any) error {
	return fmt.Errorf("%w: %s", status, fmt.Sprintf(format, args...))
}

func readStatus(in *reader) error {
	if status, cause := pim.Status(in.block()), in.block(); status != "" {
		return refusal(status, "%s", cause)
	}
	return nil
}

// join returns some ranks as a set. It is one that every call refuses if another thread has freed them.
func (t *dpuThread) join(numbers []int) pim.Set {
	sets := make([]pim.Set, len(numbers))
	for i, number := range numbers {
		if sets[i] = t.host.ranks[number]; sets[i].Len() == 0 {
			return pim.Set{}
		}
	}
	return private.Of(t.driver).Join(sets...)
}

func (t *dpuThread) readSet(in *reader) pim.Set {
	one, set := in.int(), t.join(in.ints(in.int()))
	if one >= 0 && one < set.Len() {
		return set.DPU(one)
	}
	return set
}

func (t *dpuThread) describe(_ *reader, out *writer) error {
	c := t.host.dpus.config
	out.ints(int(c.Frequency), int(min(c.MRAM, math.MaxUint32)), int(c.WRAM), int(c.IRAM), pim.MaxTasklets)
	return nil
}

func (t *dpuThread) alloc(in *reader, out *writer) error {
	d, count, countsRanks, room := t.host, in.int(), in.bool(), private.Of(t.driver).Room()
	if count == pim.AllDPUs {
		count, d.dpus.askedForAll = cmp.Or(d.dpuCount, pim.AllDPUs), true
	} else if countsRanks && (count < 1 || count > len(room)) {
		return refusal(pim.ErrAllocation, "%d ranks were asked for, and %d are free", count, len(room))
	} else if countsRanks {
		ranks := room[:count]
		count = 0
		for _, dpus := range ranks {
			count += dpus
		}
	}
	d.meter.read(t.process.Now())
	set, err := t.driver.Alloc(count)
	if err != nil {
		return err
	}
	var numbers []int
	_ = t.describe(in, out)
	out.ints(len(set.Ranks()))
	for _, rank := range set.Ranks() {
		number, places := private.Of(t.driver).Places(rank)
		d.ranks[number], numbers = rank, append(numbers, number)
		out.ints(number, int(places))
	}
	d.meter.allocations = append(d.meter.allocations, numbers)
	t.noteRanks()
	return nil
}

func (t *dpuThread) free(in *reader, _ *writer) error {
	d, set := t.host, t.readSet(in)
	if err := set.Free(); errors.Is(err, pim.ErrInvalidSet) {
		return err
	} else if status := pim.Status(""); errors.As(err, &status) {
		// The set is free all the same, so the failure of work that nobody waited for is only noted.
		d.dpus.noteError(status, causeOf(status, err))
	}
	for _, rank := range set.Ranks() {
		number, _ := private.Of(t.driver).Places(rank)
		delete(d.ranks, number)
		d.meter.allocations = slices.DeleteFunc(d.meter.allocations, func(ranks []int) bool { return ranks[0] == number })
	}
	d.meter.read(t.process.Now())
	t.noteRanks()
	return nil
}

// A meter adds up what the DIMMs of a host's ranks draw while it has them.
type meter struct {
	allocations   [][]int
	watts, joules float64
	readAt        sim.Time
}

func (m *meter) read(now sim.Time) float64 {
	m.joules, m.readAt = m.joules+m.watts*(now-m.readAt).Seconds(), now
	return m.joules
}

func (t *dpuThread) noteRanks() {
	d := t.host
	numbers := slices.Collect(maps.Keys(d.ranks))
	d.meter.watts = private.Of(t.driver).Power(numbers)
	d.dpus.noteHolding(d.proxy, numbers, t.join(numbers).Len())
}

func (t *dpuThread) energy(_ *reader, out *writer) error {
	now := t.process.Now()
	out.ints(int(now), int(math.Float64bits(t.host.meter.read(now))))
	return nil
}

func (t *dpuThread) launch(in *reader, _ *writer) error {
	set, async := t.readSet(in), in.bool()
	// Even a synchronous launch waits its turn.
	err := set.Launch(pim.Async)
	if err != nil {
		return err
	}
	t.noteLaunch(set)
	if async {
		return nil
	}
	return set.Sync()
}

func (t *dpuThread) status(in *reader, out *writer) error {
	set := t.readSet(in)
	if done, _ := private.Of(t.driver).State(set); !done {
		private.Of(t.driver).Poll(t.pollStep())
	}
	done, faulted := private.Of(t.driver).State(set)
	out.ints(number(done), number(faulted))
	return nil
}

func (t *dpuThread) log(in *reader, out *writer) error {
	set := t.readSet(in)
	if done, _ := private.Of(t.driver).State(set); !done {
		if err := set.Sync(); err != nil {
			return err
		}
	}
	out.block(block(set.Log()))
	return nil
}

func (t *dpuThread) transfer(in *reader, _ *writer) error {
	set := t.readSet(in)
	x := private.Of(t.driver).NewTransfer()
	x.Symbol, x.ByAddress, x.InMRAM, x.Address, x.SymbolSize = string(in.block()), in.bool(), in.bool(), in.int(), in.int()
	x.Offset, x.Size, x.Direction, x.OneBuffer = in.int(), in.int(), pim.Direction(in.int()), in.bool()
	var flags []pim.Flag
	if in.bool() {
		flags = append(flags, pim.Async)
	}
	if x.ByAddress {
		x.Symbol = fmt.Sprintf("the symbol at %#x", x.Address)
	}
	for in.more() {
		x.Buffers = append(x.Buffers, t.host.memory.buffer(in.ints(2*in.int()), x.Symbol))
	}
	if set.Len() > 0 && !x.OneBuffer && len(x.Buffers) != set.Len() || x.OneBuffer && len(x.Buffers) != 1 {
		panic(errDamaged)
	}
	return private.Of(t.driver).Transfer(set, x, flags...)
}

func (t *dpuThread) scatter(in *reader, out *writer) error {
	t.host.world.Network().Omit("a scattered transfer was timed as a plain one of the same size, since none was measured")
	return t.transfer(in, out)
}
