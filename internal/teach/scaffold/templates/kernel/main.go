// This program is the hpcsim command line with one more DPU kernel.
package main

import (
	"hpcsim"
	"hpcsim/workloads"
)

var extensions = hpcsim.Extensions{Workloads: []workloads.Kind{squaresKind}}

func main() { hpcsim.Main(extensions) }
