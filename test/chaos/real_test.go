//go:build chaos

package chaos

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/test/harness"
)

var realLength = flag.Duration("length", 10*time.Minute, "how long the chaos on real Kafka lasts")

// realHaste divides the rules' waits and the daemons' thresholds. Kafka and the polls keep their defaults.
const realHaste = 10

var hastenedLimits = limits{
	// The controller fences a broker up to an eighth of the session late.
	detection:    15 * time.Second,
	warmUp:       30 * time.Second,
	outage:       15 * time.Second,
	brokerDown:   10*time.Minute/realHaste + 15*time.Second,
	risk:         2*time.Minute/realHaste + 15*time.Second,
	resend:       70 * time.Second,
	faultLengths: []time.Duration{5 * time.Second, 25 * time.Second, 45 * time.Second, 100 * time.Second},
}

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestChaosOnRealKafka(t *testing.T) {
	seed := *onlySeed
	if seed == 0 {
		seed = 1 + rand.Uint64N(1e9)
	}
	t.Logf("seed %d", seed)

	const daemons = 2
	c := newChaos(newRealStage(t, daemons), rand.New(rand.NewPCG(seed, 0)), daemons, hastenedLimits)
	// The consumers' alerts begin to fire.
	c.run(t, 90*time.Second, 0)
	c.run(t, *realLength, 18*time.Second)

	t.Logf("%+v\n%s", c.judge.tally, &c.log)
	assert.Positive(t, c.judge.tally.pages)
}
