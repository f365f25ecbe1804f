package traffic_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"hpcsim"
)

// A larger message comes closer to the rate of a link.
func Example() {
	var stdout bytes.Buffer
	args := []string{"run", "--json", "pingpong", "workload.size=8B,1MiB"}
	hpcsim.Execute(context.Background(), args, &stdout, io.Discard, hpcsim.Extensions{})

	var output struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		fmt.Println(err)
	}
	for _, run := range output.Runs {
		fmt.Printf("%.0f B at %.0f MB/s\n", run.Metrics["data_bytes"], run.Metrics["bandwidth_Bps"]/1e6)
	}
	// Output:
	// 8 B at 3 MB/s
	// 1048576 B at 1784 MB/s
}
