package sim

import (
	"math"
	"strconv"
)

// Time is a span or an instant of virtual time, in picoseconds.
type Time int64

// Units of time.
const (
	Picosecond  Time = 1
	Nanosecond       = 1000 * Picosecond
	Microsecond      = 1000 * Nanosecond
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond

	// Never is where sums of times saturate. Scheduling an event there fails the run.
	Never Time = math.MaxInt64
)

// Seconds converts seconds to the nearest Time, saturating at Never.
func Seconds(s float64) Time { return saturate(math.Round(s * float64(Second))) }

func saturate(picoseconds float64) Time {
	if picoseconds >= float64(Never) {
		return Never
	}
	return Time(picoseconds)
}

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Add returns t+d for times that are not negative, saturating at Never.
func (t Time) Add(d Time) Time {
	if d > Never-t {
		return Never
	}
	return t + d
}

// Times returns n×t for values that are not negative, saturating at Never.
func (t Time) Times(n int) Time {
	if t < 1<<31 && n < 1<<31 || n == 0 || t <= Never/Time(n) {
		return t * Time(n)
	}
	return Never
}

// String gives four significant digits and a unit, as in "1.25 ms".
func (t Time) String() string {
	if t == 0 {
		return "0 s"
	}
	return scaled(float64(t), 1000, "ps", "ns", "µs", "ms", "s")
}

// Bytes is an amount of data.
type Bytes int64

// Units of data.
const (
	KiB Bytes = 1 << 10
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
	KB  Bytes = 1e3
	MB  Bytes = 1e6
	GB  Bytes = 1e9
)

// String gives four significant digits, in binary units if b is round in those and in decimal ones otherwise.
func (b Bytes) String() string {
	if b%MB != 0 && (b%MiB == 0 || b%KiB == 0 && b < 16*MiB) {
		return scaled(float64(b), 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB")
	}
	return scaled(float64(b), 1000, "B", "kB", "MB", "GB", "TB", "PB")
}

// Rate is a bandwidth in bytes a second. The zero Rate means no limit, so that
// a setting that is left out costs nothing.
type Rate float64

// Unlimited is the Rate of something that takes no time.
const Unlimited Rate = 0

// TimeFor returns how long n bytes take, rounded up to a picosecond.
func (r Rate) TimeFor(n Bytes) Time { return r.TimeForFraction(float64(n)) }

// TimeForFraction is TimeFor for an amount that need not be whole bytes.
func (r Rate) TimeForFraction(bytes float64) Time {
	if r == Unlimited || bytes <= 0 {
		return 0
	}
	// Rounding noise must not push an exact result up to the next picosecond.
	exact := bytes / float64(r) * float64(Second)
	return saturate(math.Ceil(exact*(1-4e-16) - 1e-3))
}

// Min returns the slower of two rates.
func (r Rate) Min(other Rate) Rate {
	if r == Unlimited || other != Unlimited && other < r {
		return other
	}
	return r
}

// String gives four significant digits and a decimal unit, as in "1.8 GB/s".
func (r Rate) String() string {
	if r == Unlimited {
		return "unlimited"
	}
	return scaled(float64(r), 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s")
}

// Frequency is a clock rate in hertz.
type Frequency float64

// TimeFor returns how long some cycles take. It converts once, so that a clock whose period is not whole picoseconds does not drift.
func (f Frequency) TimeFor(cycles int64) Time { return Seconds(float64(cycles) / float64(f)) }

// String gives four significant digits and a unit, as in "350 MHz".
func (f Frequency) String() string { return scaled(float64(f), 1000, "Hz", "kHz", "MHz", "GHz") }

// Power is in watts.
type Power float64

// String gives four significant digits and a unit, as in "13.92 W".
func (p Power) String() string { return scaled(float64(p), 1000, "W", "kW", "MW") }

func scaled(v, step float64, units ...string) string {
	for len(units) > 1 && math.Abs(v) >= step-0.05 {
		v /= step
		units = units[1:]
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + units[0]
}
