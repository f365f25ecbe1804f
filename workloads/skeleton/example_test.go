package skeleton_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"hpcsim"
)

// With a twentieth of the work serial, the speed-up follows Amdahl's law.
func Example() {
	var stdout bytes.Buffer
	args := []string{"run", "--json", "amdahl", "workload.scaling=strong", "job.nodes=1,16"}
	hpcsim.Execute(context.Background(), args, &stdout, io.Discard, hpcsim.Extensions{})

	var output struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		fmt.Println(err)
	}
	for _, run := range output.Runs {
		fmt.Printf("ranks %.0f, speed-up %.2f\n", run.Metrics["ranks"], run.Metrics["work_s"]/run.Metrics["time_s"])
	}
	// Output:
	// ranks 1, speed-up 1.00
	// ranks 16, speed-up 9.14
}
