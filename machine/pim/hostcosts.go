package pim

import (
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// hostCosts are the constants of the host and its library. They differ by a factor of 2 to 4 between servers.
type hostCosts struct {
	ranksPerChannel, channelInterleave      int
	channelInterference, threadInterference float64
	mram                                    [2]mramCosts // by Direction
	shortSize, longSize                     sim.Bytes

	wramPush           [2]sim.Time // by Direction
	wramCopy, wramByte sim.Time
	wramRanks          int

	rankOverhead, launch, launchRank, alloc, allocRank, freeRank, operation sim.Time
}

type mramCosts struct {
	overhead    sim.Time
	rate        sim.Rate
	short, long float64 // how many times as long those bytes take
	// lineShare is the part of a line's work that does not depend on how many of its DPUs take part.
	lineShare float64
}

func readHostCosts(keys *settings.Table) hostCosts {
	duration := func(name, help string) sim.Time { return settings.Duration(name, help).Default(0).Read(keys) }
	share := func(name, help string) float64 {
		return settings.Number(name, help).Default(0).AtLeast(0).AtMost(1).Read(keys)
	}
	slowdown := func(name, bytes string) float64 {
		return settings.Number(name, "how many times as long "+bytes+" of each DPU take").Default(1).AtLeast(1).AtMost(1000).Read(keys)
	}
	direction := func(verb string) mramCosts {
		return mramCosts{
			overhead:  duration(verb+"_overhead", "of each call that "+verb+"s MRAM"),
			rate:      settings.Rate(verb+"_bandwidth", "at which the host "+verb+"s the MRAM of one whole rank").Read(keys),
			short:     slowdown("short_"+verb+"_slowdown", "the first `short_size` bytes"),
			long:      slowdown("long_"+verb+"_slowdown", "the bytes after `long_size`"),
			lineShare: share(verb+"_line_share", "part of the cost of a line of 8 DPUs that is paid however few of them take part"),
		}
	}
	return hostCosts{
		ranksPerChannel:     settings.Int("ranks_per_channel", "ranks that take turns on one memory channel").Default(4).AtLeast(1).AtMost(maxRanks).Read(keys),
		channelInterleave:   settings.Int("channel_interleave", "channels over which DIMMs are handed out in turn").Default(1).AtLeast(1).AtMost(maxRanks).Read(keys),
		channelInterference: share("channel_interference", "by which each other busy channel lengthens a transfer"),
		threadInterference:  share("thread_interference", "by which each other copying thread of a rank lengthens it"),
		mram:                [2]mramCosts{ToDPU: direction("write"), FromDPU: direction("read")},
		shortSize:           settings.Size("short_size", "see `short_write_slowdown`").Default(0).Read(keys),
		longSize:            settings.Size("long_size", "see `long_write_slowdown`").Default(0).Read(keys),
		wramPush: [2]sim.Time{
			ToDPU:   duration("wram_write_overhead", "of each call that writes the WRAM or IRAM of many DPUs"),
			FromDPU: duration("wram_read_overhead", "of each call that reads their WRAM"),
		},
		wramCopy:     duration("wram_copy_overhead", "of each call that reaches the WRAM of one"),
		wramByte:     duration("wram_byte_time", "for a byte of WRAM or IRAM on one line of 8 DPUs"),
		wramRanks:    settings.Int("wram_parallel_ranks", "ranks whose WRAM the host serves at once at full speed").Default(maxRanks).AtLeast(1).AtMost(maxRanks).Read(keys),
		rankOverhead: duration("rank_overhead", "that each rank adds to a transfer on many DPUs"),
		launch:       duration("launch_overhead", "to start a launch and notice its end"),
		launchRank:   duration("launch_time_per_rank", "that each rank adds to that"),
		alloc:        duration("alloc_overhead", "of each allocation"),
		allocRank:    duration("alloc_time_per_rank", "to take and reset a rank"),
		freeRank:     duration("free_time_per_rank", "to release a rank"),
		operation:    duration("host_operation_time", "for one simple operation on the host, such as a multiply-add"),
	}
}

// lineCounts says how many DPUs of each line of a rank take part in a transfer.
type lineCounts [linesPerRank]int

// mramTime returns how long a rank holds its channel, when no other channel is busy.
func (c *hostCosts) mramTime(direction Direction, lines lineCounts, size sim.Bytes) sim.Time {
	const mostThreads = 4
	threads := mostThreads
	if size < sim.KiB {
		threads = 1
	} else if size < 2*sim.KiB {
		threads = 2
	}
	costs := &c.mram[direction]
	slowest, busy := 0.0, 0
	for thread := range threads {
		work := 0.0
		for _, dpus := range lines[thread*linesPerRank/threads:][:linesPerRank/threads] {
			if dpus > 0 {
				work += costs.lineShare + (1-costs.lineShare)*float64(dpus)/dpusPerLine
			}
		}
		slowest = max(slowest, work)
		if work > 0 {
			busy++
		}
	}
	together := func(threads int) float64 { return 1 + c.threadInterference*float64(threads-1) }
	ranks := slowest * together(busy) / (linesPerRank / mostThreads * together(mostThreads))
	short := min(size, c.shortSize)
	long := max(size-max(c.longSize, short), 0)
	return costs.rate.TimeForFraction(ranks * DPUsPerRank * (costs.short*float64(short) + float64(size-short-long) + costs.long*float64(long)))
}

// controlTime returns how long the control interface of a rank takes for some bytes of each DPU.
func (c *hostCosts) controlTime(lines lineCounts, size sim.Bytes) (total sim.Time) {
	for _, dpus := range lines {
		if dpus > 0 {
			total = total.Add(c.wramByte.Times(int(size)))
		}
	}
	return total
}
