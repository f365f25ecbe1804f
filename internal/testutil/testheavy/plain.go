//go:build !race

package testheavy

const raceDetector = false
