//go:build race

package harness

// RaceDetector is whether the tests were built with -race.
const RaceDetector = true
