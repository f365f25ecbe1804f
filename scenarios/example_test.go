package scenarios_test

import (
	"fmt"

	"hpcsim/scenarios"
)

func ExampleCollection_Find() {
	file, _ := scenarios.Examples.Find("allreduce")
	fmt.Println(file.Summary)
	// Output: The best allreduce algorithm depends on the size
}
