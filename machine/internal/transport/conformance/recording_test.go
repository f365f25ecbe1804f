package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func recorded(t *testing.T, n *machine.Network, messages ...message) ([]message, *record.Recorder) {
	t.Helper()
	ctx, recorder := record.With(t.Context(), record.Options{})
	return deliverUnder(ctx, t, n, messages), recorder
}

// busySeconds returns how long the resources of each class have worked by some time, in all.
func busySeconds(meter record.Meter, at sim.Time) map[string]float64 {
	byClass := map[string]float64{}
	for id, seconds := range meter.Worked(int64(at)) {
		class, _ := meter.Describe(id)
		byClass[class] += seconds
	}
	return byClass
}

func TestRunsRepeatAndRecordingChangesNothing(t *testing.T) {
	forMachines(t, func(t *testing.T, p *platform.Platform, s shape) {
		traffic := mixedTraffic(stream(-1), p.Topology.Nodes())
		messages, recorder := recorded(t, p.NewNetwork(), traffic...)
		require.Equal(t, deliver(t, p.NewNetwork(), traffic...), messages)
		require.Equal(t, int64(lastEnd(messages)), recorder.Finish(1).Length)
		require.False(t, recorder.Meter.Moving())
		requireBytesAddUp(t, p, messages, recorder.Meter, !s.spreads)
	})
}

func requireBytesAddUp(t *testing.T, p *platform.Platform, messages []message, meter record.Meter, onFixedRoutes bool) {
	want, got := map[string]float64{}, busySeconds(meter, lastEnd(messages)+sim.Microsecond)
	for name, r := range resourcesOf(p, messages, true) {
		class := name[:strings.LastIndex(name, " ")]
		for _, m := range r.messages {
			want[class] += float64(m.Size) / float64(r.rate)
		}
	}
	for _, class := range []string{"injection", "ejection", "interface"} {
		if want[class] *= float64(p.Spec.Interfaces); p.Spec.MessageGap > 0 {
			// A message holds an interface for at most a gap longer than its bytes need.
			gaps := 2 * p.Spec.MessageGap.Seconds() * float64(len(messages))
			require.InDelta(t, want[class]+gaps/2, got[class], gaps/2+1e-12, class)
		} else {
			require.InDelta(t, want[class], got[class], 1e-12, class)
		}
	}
	require.InDelta(t, want["node memory"], got["node memory"], 1e-12)
	if onFixedRoutes {
		require.InDelta(t, want["network link"], got["network link"], 1e-12)
	} else {
		require.GreaterOrEqual(t, got["network link"], want["network link"]*0.9, "other ways are hardly shorter")
	}
}

func TestCausesTellBandwidthFromContention(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, size := range []sim.Bytes{200, 2000, 200000} {
			p := build(t, model, oneLink, fastNodes, latencies, `router_buffer = "1 KiB"`)
			messages, recorder := recorded(t, p.NewNetwork(), send(0, 0, 8, size), send(0, 1, 9, size), send(0, 2, 10, size))
			recording, alone := recorder.Finish(lastEnd(messages).Seconds()), float64(size)*1e-9
			require.InEpsilon(t, 350e-9, recording.Causes["latency"], 1e-6, size)
			require.InEpsilon(t, alone, recording.Causes["bandwidth"], 1e-6, size)
			require.InEpsilon(t, 2*alone, recording.Causes["contention"], 0.01, size)
			require.Equal(t, "network link", recording.Limits[0].Class, size)
		}
	})
}
