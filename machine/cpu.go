package machine

import (
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A CPU is the processors of a node, as a roofline: work takes as long as its operations or as its bytes do, whichever
// is longer. In the zero CPU it takes no time. Each field is a key of [machine.cpu].
type CPU struct {
	Cores                    int
	CoreFlops                float64
	CoreBandwidth, Bandwidth sim.Rate
}

func readCPU(keys *settings.Table) CPU {
	return CPU{
		Cores:         settings.Int("cores", "of a node, which its ranks share if they ask for more; 0 for no limit").Default(0).AtLeast(0).AtMost(1 << 20).Read(keys),
		CoreFlops:     settings.Number("core_flops", "most floating-point operations of one core in a second; 0 for no limit").Default(0).AtLeast(0).AtMost(1e21).Read(keys),
		CoreBandwidth: settings.Rate("core_bandwidth", "most that one core can read and write in memory").Read(keys),
		Bandwidth:     settings.Rate("bandwidth", "what all the cores of a node can read and write in memory, as STREAM measures it").Read(keys),
	}
}
