package prim_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"hpcsim"
)

// It takes many tasklets to fill a DPU's pipeline.
func Example() {
	var stdout bytes.Buffer
	args := []string{"run", "--json", "pim-tasklets", "workload.benchmark=va", "workload.dpus=1", "workload.elements=45056", "workload.tasklets=1,4,11"}
	hpcsim.Execute(context.Background(), args, &stdout, io.Discard, hpcsim.Extensions{})

	var output struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		fmt.Println(err)
	}
	for _, run := range output.Runs {
		fmt.Printf("the pipeline is %.0f%% busy\n", 100*run.Metrics["pipeline_share"])
	}
	// Output:
	// the pipeline is 9% busy
	// the pipeline is 33% busy
	// the pipeline is 87% busy
}
