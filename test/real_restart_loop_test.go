//go:build e2e

package test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/test/harness"
)

var (
	loopSeed   = flag.Uint64("loop-seed", 1, "the seed of the crashes in the restart loop")
	loopPasses = flag.Int("loop-passes", 1, "how often to run the restart loop")
)

// fakeSSH hands its arguments to the test, and returns when that has done what they say.
const fakeSSH = "#!/bin/sh\necho \"$@\" >&3\nread -r _ <&4\n"

// restartLoop runs the manual's loop as it is printed.
//
// A gate answers for what has happened before its last reading. It cannot answer for a crash after its yes,
// or while the node that it let go is away: three nodes do not survive two failures. So each crash here hits
// a whole cluster, or the one node that is away already, and the next gate starts in the instant after it.
func (k trio) restartLoop(t *testing.T) {
	manual := harness.ReadFile(t, harness.Path("docs/commands.md"))
	loop := regexp.MustCompile(`(?ms)^for id in .*?^done$`).FindString(manual)
	require.NotEmpty(t, loop)

	writer := k.startWriter(t)
	random := rand.New(rand.NewPCG(*loopSeed, 0))
	for range *loopPasses {
		k.runLoop(t, loop, random, writer)
	}
	k.awaitWhole()
	k.requireEveryRecord(t, writer.stop())
}

func (k trio) runLoop(t *testing.T, loop string, random *rand.Rand, writer *ledgerWriter) {
	k.crashOneOf(t, othersThan(1), random)
	process, orders, done := k.startLoop(t, loop)

	// One of the two later gates follows a plain restart, and the other a crash.
	crashAfter := 1 + random.Int32N(2)
	for node := int32(1); node <= 3; node++ {
		require.True(t, orders.Scan(), "the loop ended early:\n%s", process.Output())
		require.Equal(t, fmt.Sprintf("kafka-%d sudo systemctl restart kafka", node), orders.Text())
		k.requireOthersAreWhole(t, node)

		k.Shutdown(node)
		// Only a quorum can change a setting, and only leaders can take writes.
		k.Configure("ledger", "retention.ms", fmt.Sprint(time.Now().UnixMilli()))
		writer.awaitEveryPartition(t)
		k.Launch(node)

		if node == crashAfter {
			k.crashAfterRestart(t, node, random)
		}
		_, err := done.WriteString("\n")
		require.NoError(t, err)
	}
	harness.Until(t, "the loop ends", process.Exited)
	t.Log(process.Output())
}

// startLoop returns the lines that the loop gives to ssh, and the pipe on which ssh awaits a line.
func (k trio) startLoop(t *testing.T, loop string) (*harness.Process, *bufio.Scanner, *os.File) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ssh"), []byte(fakeSSH), 0o700))
	ordersOut, ordersIn := pipe(t)
	doneOut, doneIn := pipe(t)

	cmd := scriptOnPath(t, loop, dir)
	cmd.Env = append(cmd.Env, "LOOKOUT_BROKERS="+k.Bootstrap())
	cmd.ExtraFiles = []*os.File{ordersIn, doneOut}
	process := harness.Start(t, "the loop", cmd)
	// Otherwise the end of the loop would not end the scanner, nor that of the test an ssh that still waits.
	require.NoError(t, ordersIn.Close())
	t.Cleanup(func() { _ = doneIn.Close() })
	return process, bufio.NewScanner(ordersOut), doneIn
}

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = reader.Close()
		_ = writer.Close()
	})
	return reader, writer
}

func (k trio) crashAfterRestart(t *testing.T, node int32, random *rand.Rand) {
	if random.IntN(2) == 0 {
		k.crashOneOf(t, othersThan(node+1), random)
		return
	}
	t.Logf("node %d crashes as it rejoins", node)
	k.Restart(node)
	k.Kill(node)
	k.Launch(node)
}

// crashOneOf kills a node of a whole cluster. Its service manager starts it again at once.
func (k trio) crashOneOf(t *testing.T, nodes []int32, random *rand.Rand) {
	leader := k.awaitWhole()
	victim := nodes[random.IntN(len(nodes))]
	t.Logf("node %d crashes, while node %d is the active controller", victim, leader)
	k.Kill(victim)
	k.Launch(victim)
}

// requireOthersAreWhole asks each other node once, so that none has time to recover from a false yes.
func (k trio) requireOthersAreWhole(t *testing.T, node int32) {
	t.Helper()
	client := k.NewClient(t)
	for _, other := range othersThan(node) {
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client.SeedBrokers()[other-1])
		require.NoError(t, err, "node %d", other)
		for _, topic := range metadata.Topics {
			for _, partition := range topic.Partitions {
				require.Contains(t, partition.ISR, other)
			}
		}
	}
}

// ledgerWriter writes numbered records with acks=all, to each partition in turn.
type ledgerWriter struct {
	stopWriting func()

	mu           sync.Mutex
	acknowledged []*kgo.Record
}

func (k trio) startWriter(t *testing.T) *ledgerWriter {
	client := k.NewClient(t, kgo.RequiredAcks(kgo.AllISRAcks()), kgo.DisableIdempotentWrite())
	w := &ledgerWriter{}
	sent := 0
	w.stopWriting = harness.Every(t, 20*time.Millisecond, func() {
		sent++
		record := &kgo.Record{Topic: "ledger", Partition: int32(sent % 3), Value: []byte(strconv.Itoa(sent))}
		client.Produce(t.Context(), record, w.note)
	})
	return w
}

func (w *ledgerWriter) note(record *kgo.Record, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.acknowledged = append(w.acknowledged, record)
	}
}

// records returns those acknowledged so far. The list only grows.
func (w *ledgerWriter) records() []*kgo.Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.acknowledged
}

func (w *ledgerWriter) stop() []*kgo.Record {
	w.stopWriting()
	return w.records()
}

func (w *ledgerWriter) awaitEveryPartition(t *testing.T) {
	before := len(w.records())
	harness.Until(t, "every partition takes a write", func() bool {
		written := map[int32]bool{}
		for _, record := range w.records()[before:] {
			written[record.Partition] = true
		}
		return len(written) == 3
	})
}

func (k trio) requireEveryRecord(t *testing.T, acknowledged []*kgo.Record) {
	missing := map[string]bool{}
	for _, record := range acknowledged {
		missing[string(record.Value)] = true
	}
	require.NotEmpty(t, missing)

	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	reader := k.NewClient(t, kgo.ConsumeTopics("ledger"))
	for len(missing) > 0 {
		require.NoError(t, ctx.Err(), "%d acknowledged records are lost", len(missing))
		for _, record := range reader.PollFetches(ctx).Records() {
			delete(missing, string(record.Value))
		}
	}
	t.Logf("all %d acknowledged records were read back", len(acknowledged))
}
