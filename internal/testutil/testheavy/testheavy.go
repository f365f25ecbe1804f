// Package testheavy marks the tests that simulate many thousands of ranks.
package testheavy

import "testing"

// Mark skips a test under the race detector, with which those would take tens of gigabytes.
func Mark(t *testing.T) {
	if raceDetector {
		t.Skip("too large for the race detector")
	}
}
