//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A comparison is flows in a pattern, or else one exchange among MPI ranks.
type comparison struct {
	name      string
	shape     shape
	pattern   pattern
	tolerance float64
	exchange  string
	bytes     int
	// differs says how the two models differ, if they do.
	differs string
}

var (
	nodes1024  = shape{4, 4, 4, 8, 2}
	nodes4096  = shape{4, 4, 8, 16, 2}
	nodes16384 = shape{4, 8, 16, 16, 2}
	nodes32768 = shape{8, 8, 16, 16, 2}
	nodes65536 = shape{8, 16, 16, 16, 2}
)

var comparisons = []comparison{
	{name: "permutation, 4,096 nodes", shape: nodes4096, pattern: permutation},
	{name: "permutation, 4,725 nodes", shape: shape{3, 5, 5, 7, 9}, pattern: permutation},
	{name: "incast, 4,096 nodes", shape: nodes4096, pattern: incast},
	{name: "permutation, 32,768 nodes", shape: nodes32768, pattern: permutation},
	{name: "incast, 32,768 nodes", shape: nodes32768, pattern: incast},
	{name: "16 random flows a node, 1,024 nodes", shape: nodes1024, pattern: sixteenEach},
	{name: "the same at 1% tolerance", shape: nodes1024, pattern: sixteenEach, tolerance: 0.01},
	{name: "allreduce of 8 B, 16,384 ranks", shape: nodes16384, exchange: "allreduce", bytes: 8},
	{name: "allreduce of 8 B, 65,536 ranks", shape: nodes65536, exchange: "allreduce", bytes: 8},
	{name: "allreduce of 64 KiB, 16,384 ranks", shape: nodes16384, exchange: "allreduce", bytes: 65536},
	{name: "3D halo of 64 KiB, 16,384 ranks", shape: shape{16, 32, 32}, exchange: "halo", bytes: 65536},
	{name: "pairwise alltoall of 1 KiB, 1,024 ranks", shape: nodes1024, exchange: "alltoall", bytes: 1024, differs: "SimGrid weights flows by their latency"},
}

type bench struct {
	folder            string
	cpuLimit, repeats int
	withSimGrid       bool
}

func (b *bench) write(name, text string) error {
	return os.WriteFile(filepath.Join(b.folder, name), []byte(text), 0o666)
}

func (b *bench) build() error {
	if output, err := exec.Command("go", "build", "-o", filepath.Join(b.folder, "hpcsim"), "hpcsim/cmd/hpcsim").CombinedOutput(); err != nil {
		return fmt.Errorf("hpcsim cannot be built; run this from its repository: %w\n%s", err, output)
	}
	if b.withSimGrid {
		if err := b.buildDrivers(); err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			log.Printf("SimGrid is left out, since its drivers need g++ and libsimgrid-dev: %s", cause)
			b.withSimGrid = false
		}
	}
	return nil
}

// A result is what the JSON says of a run.
type result struct {
	Metrics map[string]float64
	Details struct {
		Finishes []float64 `json:"finish_s"`
	}
}

// runOnce returns the first run of a study.
func (b *bench) runOnce(arguments ...string) (cost, result, error) {
	spent, output, err := b.measure(0, func(wrapper []string) []string {
		return slices.Concat(wrapper, []string{"./hpcsim", "run", "--json"}, arguments)
	})
	var study struct{ Runs []result }
	if err == nil {
		err = json.Unmarshal(output, &study)
	}
	if err != nil {
		return spent, result{}, err
	}
	return spent, study.Runs[0], nil
}

// runHpcsim returns the finish time of each flow, or else the one time of the run.
func (b *bench) runHpcsim(arguments ...string) (cost, []float64, error) {
	spent, r, err := b.runOnce(arguments...)
	if r.Details.Finishes != nil {
		return spent, r.Details.Finishes, err
	}
	return spent, []float64{r.Metrics["time_s"]}, err
}

func (b *bench) writeScenario(c comparison) error {
	text := fmt.Sprintf("machine = {kind = 'torus', dims = [%s], link_bandwidth = '%g B/s', hop_latency = '%g s'}\n[workload]\n", c.shape.join(", "), linkBandwidth, hopLatency)
	switch size := c.bytes + smpiHeader; c.exchange {
	case "halo":
		text += fmt.Sprintf("kind = 'halo'\ngrid = [%s]\nsize = %d\n", c.shape.join(", "), size)
	case "allreduce":
		text += fmt.Sprintf("kind = 'collective'\nop = 'allreduce'\nalgorithm = 'recursive-doubling'\nsize = %d\n", size)
	case "alltoall":
		text += fmt.Sprintf("kind = 'collective'\nop = 'alltoall'\nalgorithm = 'pairwise'\nsize = %d\n", size)
	default:
		text += "kind = 'flows'\nfile = 'flows.csv'\n"
		rows := []byte("src,dst,bytes\n")
		for _, f := range c.pattern.flows(c.shape) {
			rows = fmt.Appendf(rows, "%d,%d,%d\n", f.from, f.to, f.bytes)
		}
		if err := b.write("flows.csv", string(rows)); err != nil {
			return err
		}
	}
	return b.write("scenario.toml", text)
}

// compare returns a row of the table.
func (b *bench) compare(c comparison) (string, error) {
	if err := b.writeScenario(c); err != nil {
		return "", err
	}
	ours, times, err := b.runHpcsim("scenario.toml", fmt.Sprint("model.tolerance=", c.tolerance))
	row := fmt.Sprintf("| %s | %v |", c.name, ours)
	switch {
	case err != nil:
		return "", err
	case c.tolerance > 0:
		_, exact, err := b.runHpcsim("scenario.toml")
		return row + fmt.Sprintf(" | | | %s, against the exact solver |", difference(times, exact)), err
	case !b.withSimGrid:
		return row + " | | | |", nil
	}
	theirs, theirTimes, err := b.runSimGrid(c)
	if err != nil {
		return "", err
	}
	speedUp, memory := theirs.CPU.Seconds()/ours.CPU.Seconds(), float64(theirs.PeakBytes)/float64(ours.PeakBytes)
	if theirs.Stopped {
		return row + fmt.Sprintf(" %v | over %.0f | 1/%.1f | |", theirs, speedUp, memory), nil
	} else if len(times) != len(theirTimes) {
		return "", fmt.Errorf("SimGrid gave %d times, and hpcsim %d", len(theirTimes), len(times))
	}
	return row + fmt.Sprintf(" %v | %.0f | 1/%.1f | %s |", theirs, speedUp, memory, strings.TrimSuffix(difference(times, theirTimes)+"; "+c.differs, "; ")), nil
}

func difference(times, reference []float64) string {
	worst, sum := 0.0, 0.0
	for i := range min(len(times), len(reference)) {
		off := math.Abs(times[i]/reference[i] - 1)
		worst, sum = max(worst, off), sum+off
	}
	if len(times) == 1 {
		return fmt.Sprintf("%.2g%%", 100*worst)
	}
	return fmt.Sprintf("%.2g%% in the mean, %.2g%% for the worst flow", 100*sum/float64(len(times)), 100*worst)
}
