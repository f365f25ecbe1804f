// This program is the hpcsim command line with one more workload.
package main

import (
	"hpcsim"
	"hpcsim/workloads"
)

var extensions = hpcsim.Extensions{Workloads: []workloads.Kind{vectorSumKind}}

func main() { hpcsim.Main(extensions) }
