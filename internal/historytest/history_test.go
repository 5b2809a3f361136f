// Package historytest runs the whole daemon against the simulator, in virtual time, through random histories of
// producing, transactions, commits, retention and restarts. After every poll it compares the metrics and alerts with
// a record of what really happened, which shares no code with the product.
//
// The world_* files make a history and keep that record, the truth_* files say what must and what may be reported,
// and the compare_* files hold the daemon to it. Times are seconds since the history began.
//
// The daemon is allowed only this slack:
//   - A time may be off by one offsets interval or 5%, and a lower bound by twice that.
//   - A stall is due once polls have shown it for the threshold, and a loss once a second poll has confirmed it.
//   - That threshold may be twice the consumer's longest pause, and starts again while it drains another partition.
//   - A single move of a commit without members may be an operator's reset.
//   - Timestamps may date a record that arrived before the daemon followed the backlog, or while it was idle.
//   - Without Read, or beyond an open transaction, it may leave out what depends on the first hundred offsets.
//   - With Read, it need not look at a short backlog in the poll in which the commit moved.
//   - A consumer at the end of retention that speeds up just as Kafka deletes may pass for one that lost records.
package historytest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/alerts"
)

const (
	// fullRun is enough seeds to meet every verdict often.
	fullRun = 200

	// The daemon first starts on a cluster that has a past, and watches for long enough that every alert can fire.
	pastSeconds    = 15 * 60
	watchedSeconds = 25 * 60
	restartChance  = 0.015

	// A poll that sends so many ListOffsets and Fetch requests has a search that goes round in circles.
	mostRequests = 300
)

var onlySeed = flag.Uint64("seed", 0, "run only the history with this seed")

func TestRandomHistoriesAgreeWithTheTruth(t *testing.T) {
	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(t, err)

	first, count := chooseSeeds()
	t.Logf("%d seeds from %d", count, first)

	seen := newTally()
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+count; seed++ {
			for _, mayRead := range []bool{true, false} {
				t.Run(fmt.Sprintf("%d read=%t", seed, mayRead), func(t *testing.T) {
					t.Parallel()
					synctest.Test(t, func(t *testing.T) { runHistory(t, newWorld(t, seed, mayRead), rules, seen) })
				})
			}
		}
	})

	if count >= fullRun {
		seen.assertNotVacuous(t)
	}
}

func chooseSeeds() (first, count uint64) {
	if *onlySeed != 0 {
		return *onlySeed, 1
	}
	if os.Getenv("CI") != "" {
		return 1, seeds
	}
	return 1 + rand.Uint64N(1e9), seeds
}

func runHistory(t *testing.T, w *world, rules *alerts.Rules, seen *tally) {
	w.runFor(pastSeconds)

	for w.now < pastSeconds+watchedSeconds {
		runDaemon(t, w, rules, seen)

		w.note("", "the daemon stops")
		w.runFor(oneOf(w.random, step, 60.0, 180.0))
	}
	require.Zero(t, w.cluster.Denials(), "fetches without the Read ACL, with -seed=%d", w.seed)
}

// runDaemon follows one process from its start until a restart, or until the history ends.
func runDaemon(t *testing.T, w *world, rules *alerts.Rules, seen *tally) {
	w.note("", "the daemon starts")
	requests := w.cluster.Requests(kmsg.ListOffsets) + w.cluster.Requests(kmsg.Fetch)
	d := startDaemon(t.Context(), w, rules)
	defer d.stop()

	expected := newTruth(w)
	for {
		w.sleepUntil(w.now + instant)
		total := w.cluster.Requests(kmsg.ListOffsets) + w.cluster.Requests(kmsg.Fetch)
		require.Less(t, total-requests, mostRequests, "requests in the poll at %.0f s, with -seed=%d", w.now, w.seed)
		requests = total

		reported, err := d.report(t.Context(), w.timeAt(w.now))
		require.NoError(t, err)

		expected.poll()
		c := &comparison{truth: expected, reported: reported, seen: seen}
		c.compareAll()
		if len(c.mismatches) > 0 {
			t.Fatal(c.explain())
		}

		if w.now >= pastSeconds+watchedSeconds || w.chance(restartChance) {
			return
		}
		// The daemon reads the metadata between two polls of the offsets, so the next one knows of a new partition.
		w.perhapsAddPartition()
		w.runFor(w.interval)
	}
}
