package measured

import (
	"fmt"
	"strconv"
	"strings"

	"hpcsim/sim"
)

// parseSeries returns the rows of a line of collectives.csv, which is one run of a benchmark over sizes
// that double. Each size has a letter for its tier, or a dash if it is left out.
func parseSeries(cells []string) (rows []Row) {
	group, machine, run, op, algorithm, ranks, ranksPerNode := cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6]
	smallest, tiers := sim.Bytes(must(strconv.Atoi(cells[10]))), cells[11]
	for i, microseconds := range strings.Fields(cells[12]) {
		if tiers[i] == '-' {
			continue
		}
		size, value := smallest<<i, must(strconv.ParseFloat(microseconds, 64))
		r := Row{
			Group: group, Metric: cells[7], Unit: "µs", factor: 1e6, Low: value, High: value,
			Fitted: cells[8] == "fitted", Source: cells[9], Tier: Tier(strings.IndexByte("qdf", tiers[i])),
			Experiment: fmt.Sprintf("%s: %s of %v, %s ranks at %s a node", machine, op, size, ranks, ranksPerNode),
			Overrides:  []string{"machine.preset=" + strings.ToLower(machine), "job.ranks=" + ranks, "job.ranks_per_node=" + ranksPerNode, fmt.Sprint("workload.size=", int64(size))},
		}
		if op == "sendrecv" {
			r.Overrides = append(r.Overrides, "workload.kind=sendrecv", "workload.iterations=20")
		} else {
			r.Overrides = append(r.Overrides, "workload.kind=collective", "workload.op="+op, "workload.real_bytes=0")
		}
		if algorithm != "" {
			r.Contest, r.Experiment = r.Experiment, r.Experiment+", by "+algorithm
			r.Overrides = append(r.Overrides, "workload.algorithm="+algorithm)
		}
		if run != "" {
			r.Experiment += " (" + run + ")"
		}
		rows = append(rows, r)
	}
	return rows
}

// parseOnGPUs returns the rows of a line of gpus.csv, whose bytes are those of nccl-tests: the sum over all peers, where there is a block for each.
func parseOnGPUs(cells []string) (rows []Row) {
	group, preset, op, nodes, perNode, tiers := cells[0], cells[1], cells[2], must(strconv.Atoi(cells[3])), must(strconv.Atoi(cells[4])), cells[7]
	for i, pair := range strings.Fields(cells[8]) {
		bytes, microseconds, _ := strings.Cut(pair, ":")
		total, value := must(strconv.ParseInt(bytes, 10, 64)), must(strconv.ParseFloat(microseconds, 64))
		size, work := total, []string{"workload.kind=collective", "workload.op=" + op}
		if op == "sendrecv" {
			work = []string{"workload.kind=sendrecv", "workload.iterations=1"}
		} else if op != "allreduce" {
			size /= int64(nodes * perNode)
		}
		rows = append(rows, Row{
			Group: group, Metric: "time_s", Unit: "µs", factor: 1e6, Low: value, High: value,
			Fitted: cells[5] == "fitted", Source: cells[6], Tier: Tier(strings.IndexByte("qdf", tiers[i])),
			Experiment: fmt.Sprintf("%s: %s of %v in all, %d × %d GPUs", preset, op, sim.Bytes(total), nodes, perNode),
			Overrides: append(work, "workload.device=gpu", fmt.Sprint("workload.size=", size),
				"machine.preset="+preset, fmt.Sprint("job.nodes=", nodes), fmt.Sprint("job.ranks_per_node=", perNode)),
		})
	}
	return rows
}
