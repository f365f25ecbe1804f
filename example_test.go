package hpcsim_test

import (
	"context"
	"io"
	"os"

	"hpcsim"
)

func ExampleExecute() {
	args := []string{"run", "lessons/latency", "workload.size=1kB,1MB", "--csv"}
	hpcsim.Execute(context.Background(), args, os.Stdout, io.Discard, hpcsim.Extensions{})
	// Output:
	// run_id,workload.size,workload.size_bytes,status,verified,time_s,bandwidth_Bps,data_bytes,hops,nodes,ranks,network_model,protocol,error
	// 0,1kB,1000,ok,true,0.000011,90909090.9090909,1000,10,11,11,flow,eager,
	// 1,1MB,1000000,ok,true,0.00101,990099009.90099,1000000,10,11,11,flow,eager,
}
