// This program is the hpcsim command line with one more placement strategy.
package main

import (
	"hpcsim"
	"hpcsim/workloads/aggregation"
)

var extensions = hpcsim.Extensions{Strategies: []aggregation.Strategy{heavyAndNear{}}}

func main() { hpcsim.Main(extensions) }
