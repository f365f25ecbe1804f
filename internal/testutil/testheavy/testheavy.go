// Package testheavy keeps costly tests from the runs that cannot afford them.
package testheavy

import (
	"flag"
	"testing"
)

// .ci/run passes the flag to every package whose tests import this one.
var whole = flag.Bool("whole", false, "also run the large cases, which take minutes")

// Whole reports whether a test should add its large cases. It must still do all that it does without them.
func Whole() bool { return *whole }

// Thorough reports whether a test should try all its small cases, of which a plain `go test` takes a sample.
func Thorough() bool { return *whole || raceDetector }

// WholeOnly skips a test unless it has -whole.
func WholeOnly(t *testing.T) {
	if !*whole {
		t.Skip("needs -whole")
	}
}

// Mark skips a test under the race detector, with which its many thousands of ranks would take tens of gigabytes.
func Mark(t *testing.T) {
	if raceDetector {
		t.Skip("too large for the race detector")
	}
}
