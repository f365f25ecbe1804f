package record

// A Kernel says where a compiled DPU program spent its time. Its figures are sums over all its launches on all DPUs.
type Kernel struct {
	Program string `json:"program"`
	// Cycles is the sum of the three that follow: what the instructions would take if all the tasklets always ran, and
	// what was lost because some waited for DMA, or for each other.
	Cycles         int64 `json:"cycles"`
	PipelineCycles int64 `json:"pipeline_cycles"`
	DMACycles      int64 `json:"dma_cycles"`
	WaitingCycles  int64 `json:"waiting_cycles"`
	// Instructions leaves out spinning on a mutex. EngineCycles is how long the DMA engine was busy.
	Instructions int64 `json:"instructions"`
	EngineCycles int64 `json:"engine_cycles"`
	// Limit is "pipeline", "DMA" or "waiting".
	Limit string `json:"limit"`
	// Lines has the most instructions first.
	Lines []KernelLine `json:"lines"`
}

// A KernelLine is a line of a kernel's source. What the runtime does for a call counts at the line of the call.
// A function of the SDK that is written in C has Line 0, and its name for a File.
type KernelLine struct {
	File         string `json:"file"`
	Line         int    `json:"line"`
	Instructions int64  `json:"instructions"`
	// DMACycles and WaitingCycles add up how long each tasklet waited here, for a transfer and for other tasklets.
	DMACycles     int64 `json:"dma_cycles"`
	WaitingCycles int64 `json:"waiting_cycles"`
}
