//go:build e2e

package test

import (
	"sync"
	"testing"

	"example.com/kafka-lookout/test/harness"
)

// TestRealRunbooks takes the commands out of the runbooks, and checks that they end their alerts.
func TestRealRunbooks(t *testing.T) {
	t.Run("outage", followOutageRunbooks)
	t.Run("consumers", followConsumerRunbooks)
}

// TestSlowRunbooks does that for the runbooks for which CI has no time.
func TestSlowRunbooks(t *testing.T) {
	t.Run("placement", followPlacementRunbooks)
	t.Run("upkeep", followUpkeepRunbooks)
}

// round has cases that run side by side.
type round map[string]func(*testing.T)

// playRounds starts each round from the state that the one before leaves.
func playRounds(t *testing.T, rounds ...round) {
	for _, cases := range rounds {
		var running sync.WaitGroup
		for name, play := range cases {
			running.Go(func() { t.Run(name, play) })
		}
		running.Wait()
		if t.Failed() {
			t.FailNow()
		}
	}
}

// runbookDaemon's slowest alerts take three seconds.
func runbookDaemon(t *testing.T, k *harness.Kafka, env ...string) *harness.Daemon {
	return harness.StartDaemon(t, k.Address(1), append(harness.Quick(pacedRules(t, 600)), env...)...)
}
