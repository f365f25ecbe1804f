package analysis_test

import (
	"os"

	"hpcsim/analysis"
	"hpcsim/sim"
	"hpcsim/workloads"
)

func ExampleStudy_WriteCSV() {
	study := analysis.Study{Name: "mine", Outcomes: []analysis.Outcome{
		{Run: workloads.Run{Result: workloads.NewResult(3*sim.Millisecond, "the sum is right")}},
		{Error: "a deadlock"},
	}}
	if err := study.WriteCSV(os.Stdout); err != nil {
		panic(err)
	}
	// Output:
	// run_id,status,verified,time_s,error
	// 0,ok,true,0.003,
	// 1,failed,false,,a deadlock
}
