package test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

var kills = flag.Int("kills", 8, "how often TestRandomKillsNeverStopAStartOrYieldAWrongPosition kills the daemon")

func TestADaemonThatIsKilledInAnOutageGoesOnNamingItsGroups(t *testing.T) {
	t.Parallel()
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	createOffsetsTopic(sim, [][]int32{{1}})
	sim.CreateTopic("orders", [][]int32{{2, 3}}, nil)
	sim.Produce("orders", 0, 10)
	sim.Commit("billing", "orders", 0, 4)
	const halted = `kafka_consumergroup_coordinator_available{consumergroup="billing"} 0`

	state := harness.StateDir(t)
	daemon := hastyDaemon(t, sim.Bootstrap(), state)
	daemon.Await(t, smallLag)
	sim.Kill(1)
	daemon.Await(t, halted)
	awaitSave(t, daemon)
	daemon.Kill()

	sim.Produce("orders", 0, 5)
	daemon = hastyDaemon(t, sim.Bootstrap(), state)
	daemon.Await(t, halted, lagSum("billing", "orders", 11), "kafka_lookout_state_success 1")
	assert.Zero(t, daemon.Stop(t))

	sim.Kill(2)
	sim.Kill(3)
	daemon = hastyDaemon(t, sim.Bootstrap(), state)
	assert.NoError(t, daemon.Scrape(t).Check(halted, "kafka_up 0"), "the very first scrape has what is held")
}

// awaitSave waits for a save that began after the call.
func awaitSave(t *testing.T, daemon *harness.Daemon) {
	since := float64(time.Now().UnixMilli())/1000 + 0.5
	harness.Until(t, "the state is saved", func() bool {
		return daemon.Scrape(t)["kafka_lookout_state_saved_timestamp_seconds"] > since
	})
}

func TestStateIsUnderTheStateHomeAndOnlyTheDaemonWritesIt(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	home := t.TempDir()
	env := []string{"LOOKOUT_STATE_DIR=", "STATE_DIRECTORY=", "XDG_STATE_HOME=", "HOME=" + home}

	harness.Run(t, harness.Command(env, "check", "--bootstrap-server", sim.Bootstrap()))
	listen := "LOOKOUT_LISTEN_ADDRESS=" + harness.FreeAddress()
	demo := harness.Start(t, "demo", harness.Command(append(env, listen), "demo"))
	harness.Until(t, "the demo has begun", func() bool { return strings.Contains(demo.Output(), "http://") })
	demo.Stop(t)
	written, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, written)

	daemon := harness.StartDaemon(t, sim.Bootstrap(), env...)
	daemon.Await(t, smallLag)
	daemon.Stop(t)
	saved, _ := filepath.Glob(filepath.Join(home, ".local/state/kafka-lookout/cluster-*/0/memory"))
	assert.Len(t, saved, 1)
}

// ledger commits for many groups in rounds, and knows when. In round n, each commits n times its own stride.
type ledger struct {
	sim *harness.Simulated

	mu sync.Mutex
	// begunAt is by round.
	begunAt []time.Time
}

const ledgerGroups = 200

func newLedger(t *testing.T) *ledger {
	l := &ledger{sim: harness.Simulate(t, simulator.Options{Brokers: 3})}
	createOffsetsTopic(l.sim, replicated(5))
	l.sim.CreateTopic("orders", replicated(1), nil)
	l.sim.Skip("orders", 0, 1<<40)
	l.sim.SetMembers("group-1", cluster.ClassicGroup, 1, "orders")
	l.commit()
	harness.Every(t, 20*time.Millisecond, l.commit)
	return l
}

func (l *ledger) commit() {
	l.mu.Lock()
	defer l.mu.Unlock()
	round := len(l.begunAt)
	l.begunAt = append(l.begunAt, time.Now().Truncate(time.Millisecond))
	for stride := 1; stride <= ledgerGroups; stride++ {
		l.sim.Cluster.Commit(fmt.Sprint("group-", stride), "orders", 0, int64(round*stride))
	}
}

// check requires that each position is one that its group had committed by the time given, and returns their number.
func (l *ledger) check(t *testing.T, answer *positions.Answer, by time.Time) (checked int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, group := range answer.Groups {
		var stride int64
		_, err := fmt.Sscanf(group.Name, "group-%d", &stride)
		require.NoError(t, err)
		for _, position := range group.Positions {
			offset := position.Commits[0].Offset
			require.Zero(t, offset%stride, "%s never committed %d", group.Name, offset)
			require.Less(t, int(offset/stride), len(l.begunAt))
			require.False(t, l.begunAt[offset/stride].After(position.ReadAt), "it is later than it says")
			require.False(t, position.ReadAt.After(by), "it is later than was asked for")
			checked++
		}
	}
	return checked
}

// startSavingAlways starts a daemon that spends most of its time saving.
func startSavingAlways(t *testing.T, l *ledger, root string) *harness.Daemon {
	return harness.StartDaemon(t, l.sim.Bootstrap(),
		"LOOKOUT_STATE_DIR="+root, "LOOKOUT_OFFSETS_INTERVAL=100ms", harness.Haste(10_000))
}

func TestRandomKillsNeverStopAStartOrYieldAWrongPosition(t *testing.T) {
	t.Parallel()
	l := newLedger(t)
	root := t.TempDir()
	first := startSavingAlways(t, l, root)
	harness.Until(t, "every group is saved", func() bool {
		answer, err := positions.FindSaved(root, "", positions.Query{Now: time.Now()})
		return err == nil && len(answer.Groups) == ledgerGroups
	})
	awaitSave(t, first)
	first.Kill()
	savedSince := time.Now()

	random := rand.New(rand.NewPCG(1, 0))
	interrupted := 0
	var newest time.Time
	for range *kills {
		daemon := startSavingAlways(t, l, root)
		time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
		daemon.Kill()
		require.Contains(t, daemon.Output(), "State restored")
		require.NotRegexp(t, "Saving state|Saved state", daemon.Output())
		interrupted += min(1, countTemporaryFiles(t, root))

		now := time.Now()
		latest, err := positions.FindSaved(root, "", positions.Query{Now: now})
		require.NoError(t, err)
		require.Empty(t, latest.Problems)
		require.Equal(t, ledgerGroups, l.check(t, latest, now))
		require.False(t, latest.CheckedAt.Before(newest), "a save was undone")
		newest = latest.CheckedAt

		at := savedSince.Add(time.Duration(random.Int64N(int64(now.Sub(savedSince)))))
		past, err := positions.FindSaved(root, "", positions.Query{Now: now, At: at})
		require.NoError(t, err)
		require.Equal(t, ledgerGroups, l.check(t, past, at))
	}
	t.Logf("%d of %d kills interrupted a write", interrupted, *kills)
}

func countTemporaryFiles(t *testing.T, root string) (count int) {
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".tmp") {
			count++
		}
		return err
	}))
	return count
}
