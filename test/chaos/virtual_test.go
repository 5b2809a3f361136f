package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// shippedLimits promise a page within 30 seconds of a crash.
var shippedLimits = limits{
	detection:  12 * time.Second,
	warmUp:     30 * time.Second,
	outage:     18 * time.Second,
	brokerDown: 10*time.Minute + 20*time.Second,
	risk:       2*time.Minute + 20*time.Second,
	resend:     70 * time.Second,
	faultLengths: []time.Duration{
		5 * time.Second, 25 * time.Second, time.Minute, 4 * time.Minute, 7 * time.Minute, 15 * time.Minute,
	},
}

const fullRun = 200

// Saving takes real time, so only some runs do.
var rememberEvery = flag.Uint64("remember-every", 6, "the daemons keep state in one of so many runs")

func TestChaosInVirtualTime(t *testing.T) {
	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(t, err)
	first, count := chooseSeeds()
	t.Logf("%d seeds from %d", count, first)

	var mu sync.Mutex
	var total tally
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+count; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				synctest.Test(t, func(t *testing.T) {
					counted := runVirtualChaos(t, seed, rules)
					mu.Lock()
					defer mu.Unlock()
					total.pages += counted.pages
					total.resolutions += counted.resolutions
					total.heldSeconds += counted.heldSeconds
				})
			})
		}
	})

	t.Logf("%+v", total)
	if count == fullRun {
		assert.Greater(t, min(total.pages, total.resolutions, total.heldSeconds), fullRun)
	}
}

func chooseSeeds() (first, count uint64) {
	count = fullRun
	if harness.RaceDetector {
		count = 3 // It makes a run about ten times as slow.
	}

	switch {
	case *onlySeed != 0:
		return *onlySeed, 1
	case os.Getenv("CI") != "":
		return 1, count
	default:
		return 1 + rand.Uint64N(1e9), count
	}
}

func runVirtualChaos(t *testing.T, seed uint64, rules *alerts.Rules) tally {
	random := rand.New(rand.NewPCG(seed, 0))
	daemons := 1 + random.IntN(2)
	remember := (seed-1)%(*rememberEvery) == 0
	s := newVirtualStage(t, rules, daemons, remember)
	c := newChaos(s, random, daemons, shippedLimits)

	// Half of the runs begin with the consumers' alerts firing.
	c.run(t, time.Duration(random.IntN(2))*12*time.Minute, 0)
	c.run(t, 20*time.Minute, 75*time.Second)

	c.mend(time.Now().Add(time.Hour))
	c.run(t, 7*time.Minute, 0)
	s.requireNoStaleOutage(t, c)
	return c.judge.tally
}
