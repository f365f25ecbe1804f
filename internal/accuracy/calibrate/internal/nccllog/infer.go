package nccllog

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// The operations that a workload stands for. All but Sendrecv are values of workload.op.
const (
	Allreduce     = "allreduce"
	Allgather     = "allgather"
	ReduceScatter = "reduce-scatter"
	Broadcast     = "bcast"
	Reduce        = "reduce"
	Alltoall      = "alltoall"
	Sendrecv      = "sendrecv"
)

var (
	operationName = regexp.MustCompile(`all[_-]?reduce|all[_-]?gatherv?|reduce[_-]?scatterv?|all[_-]?(to|2)[_-]?allv?|send[_-]?recv|broadcast|bcast|reduce|gather|scatter|hypercube`)
	spellings     = map[string]string{"reducescatter": ReduceScatter, "all2all": Alltoall, "broadcast": Broadcast}
)

// IsSimulated reports whether a workload stands for an operation.
func IsSimulated(op string) bool {
	return slices.Contains([]string{Allreduce, Allgather, ReduceScatter, Broadcast, Reduce, Alltoall, Sendrecv}, op)
}

// Named returns the one operation that the name of a program or a file mentions, or "".
func Named(name string) (op string) {
	for _, found := range operationName.FindAllString(strings.ToLower(name), -1) {
		if found = strings.NewReplacer("_", "", "-", "").Replace(found); spellings[found] != "" {
			found = spellings[found]
		}
		if op != "" && op != found {
			return ""
		}
		op = found
	}
	return op
}

// fastest returns the row whose rates have the most digits.
func (r *Run) fastest() (fastest Row) {
	for _, row := range r.Rows {
		if row.Block > 0 && row.algorithmRate >= fastest.algorithmRate {
			fastest = row
		}
	}
	return fastest
}

// allows reports whether busbw may be some multiple of algbw.
func (row Row) allows(factor float64) bool {
	const rounding = 0.0051
	return math.Abs(row.busRate-factor*row.algorithmRate) <= rounding*(1+factor)+1e-4*row.busRate
}

// Operations returns those that the run may be of, on some ranks: the one that it names, or else all that would print such rows.
func (r *Run) Operations(ranks int) []string {
	if op := Named(r.Program); op != "" {
		return []string{op}
	}
	row := r.fastest()
	hasBlocks, isOld := row.Size > row.Block, !slices.Contains(r.columns, "root")
	// Sends and receives cannot work in place, so that half of their row is not checked.
	exchanges, collects := row.checked && !row.checkedInPlace, row.checked && row.checkedInPlace
	switch {
	case row.hasRoot && hasBlocks:
		return []string{"gather or scatter"}
	case row.hasRoot && row.reduces:
		return []string{Reduce}
	case row.hasRoot:
		return []string{Broadcast}
	case hasBlocks && row.reduces:
		return []string{ReduceScatter}
	case hasBlocks && !isOld && !row.allows(1-1/float64(ranks)):
		return []string{"hypercube"}
	case hasBlocks && (exchanges || isOld && slices.Contains(r.columns, "redop")):
		return []string{Alltoall}
	case hasBlocks && (collects || isOld):
		return []string{Allgather}
	case hasBlocks:
		return []string{Allgather, Alltoall}
	case !row.reduces || exchanges || ranks > 2 && row.allows(1) && !row.allows(2-2/float64(ranks)):
		return []string{Sendrecv}
	case collects || isOld || !row.allows(1):
		return []string{Allreduce}
	}
	return []string{Allreduce, Sendrecv}
}

// Fits reports whether the rows can be those of so many ranks, which shows a list of ranks that has been shortened.
func (r *Run) Fits(ranks int) bool {
	row := r.fastest()
	if row.Size > row.Block {
		return row.Size/row.Block == int64(ranks)
	}
	return row.allows(1) || row.allows(2-2/float64(ranks))
}

// A Job is where the ranks of one communicator ran.
type Job struct {
	Ranks, PerNode int
	// Groups is how many such communicators ran at once, and Busy how many GPUs of a node they used together.
	Groups, Busy int
}

// Job returns that of the run, or why its list of ranks does not give it.
func (r *Run) Job() (job Job, doubt string) {
	type part struct {
		group int
		host  string
	}
	places, onHost, inPart, inGroup := map[[2]string]bool{}, map[string]int{}, map[part]int{}, map[int]int{}
	for i, d := range r.Devices {
		if d.Rank != i {
			return job, "its list of ranks is not whole"
		} else if places[[2]string{d.Host, d.Place}] {
			return job, "its list of ranks has one GPU twice"
		}
		places[[2]string{d.Host, d.Place}] = true
		onHost[d.Host]++
		inPart[part{d.Group, d.Host}]++
		inGroup[d.Group]++
		job.PerNode, job.Busy = max(job.PerNode, inPart[part{d.Group, d.Host}]), max(job.Busy, onHost[d.Host])
	}
	if r.Devices == nil {
		return job, "it does not list its ranks"
	}
	job.Ranks, job.Groups = inGroup[r.Devices[0].Group], len(inGroup)
	switch nodes := (job.Ranks + job.PerNode - 1) / job.PerNode; {
	case job.Groups*job.Ranks != len(r.Devices) || job.Groups*nodes != len(inPart):
		return job, "its ranks are spread unevenly over its nodes or groups"
	case !r.Fits(job.Ranks):
		return job, "its rows are not those of as many ranks as it lists"
	}
	return job, ""
}
