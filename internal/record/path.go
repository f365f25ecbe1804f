package record

// A Cause is what a stretch of the critical path was spent on.
type Cause uint8

// The causes.
const (
	Compute Cause = iota
	// Latency is the time on the way, of bytes and of handshakes.
	Latency
	// Bandwidth is what transfers would have taken alone, and Contention what they took more.
	Bandwidth
	Contention
	// Waiting is for a lock, a timer or a busy core. Waiting for another rank counts as whatever that one was doing.
	Waiting
	// Storage is all the time of reads and writes.
	Storage
	// Overhead is what a processor spends on sending, receiving and other calls.
	Overhead
	causes
)

// CauseNames are the keys of [Recording.Causes], where overhead counts as latency.
var CauseNames = [Overhead]string{"compute", "latency", "bandwidth", "contention", "waiting", "storage"}

const maxClasses, mostStints = 20, 4

// A Path is the chain of work that something had to wait for, added up by cause. It never changes, so all that follows from it shares it.
type Path struct {
	end     int64
	byCause [causes]int64
	byClass [maxClasses]float32 // of resource
	// holder is the rank that it last passed, from the time since on, and stints are those before.
	holder int32
	since  int64
	stints [mostStints]stint
}

// End returns the time that the path leads up to.
func (p *Path) End() int64 { return p.end }

// Until returns the path continued to a time, or itself if it is there already.
func (p *Path) Until(t int64, cause Cause) *Path {
	if t <= p.end {
		return p
	}
	longer := *p
	longer.byCause[cause] += t - p.end
	longer.end = t
	return &longer
}

// Limited is Until for a stretch whose pace was set by a class of resource.
func (r *Recorder) Limited(p *Path, t int64, cause Cause, class string) *Path {
	longer := p.Until(t, cause)
	if _, known := r.classes[class]; !known {
		r.classes[class] = len(r.classes)
	}
	if number := r.classes[class]; longer != p && number < maxClasses {
		longer.byClass[number] += float32(t - p.end)
	}
	return longer
}
