package replay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"hpcsim"
)

// Rank 0 computes for a millisecond, and then sends a megabyte over a link of 1 GB/s.
func Example() {
	const trace = "0 compute 1e6\n0 send 1 0 1000000\n1 recv 0 0 1000000"
	var stdout bytes.Buffer
	args := []string{"run", "--json", "testdata/pair.toml", "workload.text=" + trace}
	hpcsim.Execute(context.Background(), args, &stdout, io.Discard, hpcsim.Extensions{})

	var output struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		fmt.Println(err)
	}
	for _, run := range output.Runs {
		fmt.Println(run.Metrics["compute_s"], run.Metrics["communication_s"])
	}
	// Output: 0.001 0.001
}
