package sim_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/sim"
)

func checkParser[T comparable](t *testing.T, parse func(string) (T, error), good map[string]T, bad map[string]string) {
	for text, want := range good {
		got, err := parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, want := range bad {
		_, err := parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestParseTime(t *testing.T) {
	checkParser(t, sim.ParseTime,
		map[string]sim.Time{"40 ns": 40_000, "1.3us": 1_300_000, "1.3\u00a0µs": 1_300_000, "0.1 s": 1e11, "0": 0, "1e-3 s": 1e9, "010 ps": 10},
		map[string]string{"40": "unit is missing", "3 parsecs": "not one of", "1,5 s": "comma", "9999 h": "106 days", "0.1 ps": "whole picoseconds", "": "not a number"})
}

func TestParseBytes(t *testing.T) {
	checkParser(t, sim.ParseBytes,
		map[string]sim.Bytes{"16 MiB": 16 << 20, "16mib": 16 << 20, "1.5 GB": 15e8, "38": 38, "1e6": 1e6, "5 GiB": 5 << 30, "2 bytes": 2, "-1 kB": -1000},
		map[string]string{"1 Gb": "bits", "16 M": "not a unit", "1.5": "whole number", "1e30 B": "too large", "2 GB/s": "not a unit"})
}

func TestParseRate(t *testing.T) {
	checkParser(t, sim.ParseRate,
		map[string]sim.Rate{"1.8 GB/s": 1.8e9, "100 Gb/s": 12.5e9, "100 Gbit/s": 12.5e9, "2GBps": 2e9, "1 MiB/s": 1 << 20, "unlimited": sim.Unlimited},
		map[string]string{"2": "unit is missing", "2 GB": "not a unit", "2 gb/s": "may mean", "0 B/s": "above zero", "-1 GB/s": "above zero", "1e99 B/s": "between"})
}

func TestParseCount(t *testing.T) {
	checkParser(t, sim.ParseCount,
		map[string]int{"16": 16, "1e6": 1e6, "1e+06": 1e6, "2.5e3": 2500, "010": 10, "1_000": 1000, "-3": -3, "1e18": 1e18},
		map[string]string{"1.5": "not a whole number", "1,000": "not a whole number", "4 kB": "not a whole number", "nan": "not a whole number", "1e19": "too large"})
}

func TestUnitsPrint(t *testing.T) {
	assert.Equal(t, "1.25 ms, 1 µs, 0 s, 7200 s", fmt.Sprintf("%v, %v, %v, %v", 1250*sim.Microsecond, sim.Time(999_999), sim.Time(0), 7200*sim.Second))
	assert.Equal(t, "16 MiB, 950 kB, 16 GB, 0 B", fmt.Sprintf("%v, %v, %v, %v", 16*sim.MiB, 950*sim.KB, 16*sim.GB, sim.Bytes(0)))
	assert.Equal(t, "2.52 GB/s", sim.Rate(2.52e9).String())
}

func TestTimeForRoundsUpOnlyWhenInexact(t *testing.T) {
	assert.Equal(t, sim.Time(4445), sim.Rate(1.8e9).TimeFor(8))
	for n := range sim.Bytes(3000) {
		assert.Equal(t, sim.Time(n)*sim.Millisecond, sim.Rate(1000).TimeFor(n))
	}
	assert.Equal(t, sim.Never, sim.Rate(1).TimeFor(sim.GB))
	assert.Zero(t, sim.Unlimited.TimeFor(sim.GB))
}

func TestStreamsAreFrozenAndIndependent(t *testing.T) {
	first := func(seed int64, purpose string, entity int) uint64 {
		return sim.NewStream(seed, purpose, entity).Uint64()
	}
	assert.Equal(t, uint64(0x6a7196d70f249068), first(1, "a", 0))
	seen := map[uint64]bool{}
	for n := range 300 {
		seen[first(int64(n%10), "abc"[n/100:], n/10%10)] = true
	}
	assert.Len(t, seen, 300)
}

func FuzzQuantities(f *testing.F) {
	for _, seed := range []string{"16 MiB", "1.3us", "100 Gbit/s", "-.5e3 s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := sim.ParseBytes(text); err == nil {
			again, err := sim.ParseBytes(fmt.Sprintf("%d B", size))
			assert.NoError(t, err)
			assert.Equal(t, size, again)
		}
		if count, err := sim.ParseCount(text); err == nil {
			size, err := sim.ParseBytes(fmt.Sprint(count))
			assert.NoError(t, err)
			assert.EqualValues(t, count, size)
		}
		if span, err := sim.ParseTime(text); err == nil {
			again, err := sim.ParseTime(fmt.Sprintf("%d ps", span))
			assert.NoError(t, err)
			assert.Equal(t, span, again)
		}
		if rate, err := sim.ParseRate(text); err == nil {
			assert.GreaterOrEqual(t, rate, sim.Unlimited)
		}
	})
}
