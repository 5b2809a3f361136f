//go:build race

package harness

// raceDetector is whether the tests were built with -race.
const raceDetector = true
