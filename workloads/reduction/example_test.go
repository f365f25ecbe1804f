package reduction_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"hpcsim"
)

// A smaller fan-out makes a deeper tree.
func Example() {
	var stdout bytes.Buffer
	args := []string{"run", "--json", "tree-fanout", "job.nodes=4", "job.ranks_per_node=16", "workload.fanout=4,64"}
	hpcsim.Execute(context.Background(), args, &stdout, io.Discard, hpcsim.Extensions{})

	var output struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		fmt.Println(err)
	}
	for _, run := range output.Runs {
		fmt.Printf("ranks %.0f, levels %.0f, processes %.0f\n", run.Metrics["ranks"], run.Metrics["tree_levels"], run.Metrics["tree_processes"])
	}
	// Output:
	// ranks 64, levels 3, processes 21
	// ranks 64, levels 1, processes 1
}
