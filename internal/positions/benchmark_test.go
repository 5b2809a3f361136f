package positions

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// spreadOver returns a number up to the limit, with every order of magnitude as likely as another.
func spreadOver(random *rand.Rand, limit float64) int64 {
	return int64(math.Pow(limit, random.Float64()))
}

// busyMemory has offsets of up to 10 billion, and lags of up to 10 million.
func busyMemory(topics, partitions, groups int) history.Memory {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // It is test data.
	now := history.TimeOf(time.Now().Add(-30 * 24 * time.Hour))
	consumption := history.Consumption{ReadAt: now, Topics: map[cluster.TopicKey]history.Topic{}}

	keys := make([]cluster.TopicKey, topics)
	for i := range keys {
		keys[i].Name = fmt.Sprintf("events.%x", random.Uint32())
		for j := range keys[i].ID {
			keys[i].ID[j] = byte(random.Uint32())
		}
		logs := make([]history.Log, partitions)
		for p := range logs {
			end := 1e8 + random.Int64N(1e10)
			logs[p] = history.Log{Range: cluster.Log{Start: end - random.Int64N(1e8), End: end}, EndRead: true}
		}
		consumption.Topics[keys[i]] = history.Topic{Logs: logs}
	}

	for i := range groups {
		position := history.Position{Topic: keys[i%topics]}
		for p, log := range consumption.Topics[position.Topic].Logs {
			offset := log.Range.End - spreadOver(random, 1e7)
			position.Commits = append(position.Commits, history.Commit{Partition: int32(p), Offset: offset})
		}
		name := fmt.Sprintf("service-%05d-%x", i, random.Uint32())
		group := history.Group{Name: name, ReadAt: now, Positions: []history.Position{position}}
		consumption.Groups = append(consumption.Groups, group)
	}
	return history.Memory{ClusterID: "one", Consumption: consumption}
}

func BenchmarkRecord(b *testing.B) {
	shapes := map[string]history.Memory{
		"15k-partitions-2500-groups": busyMemory(750, 20, 2500),
		"65k-groups":                 busyMemory(500, 5, 65000),
	}
	for name, memory := range shapes {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, b.TempDir())
			for b.Loop() {
				memory.Consumption.ReadAt = memory.Consumption.ReadAt.Add(45 * time.Second)
				require.NoError(b, r.archive.Record(memory, r.slot.Directory))
			}
			size := len(r.read(snapshotFile(memory.Consumption.ReadAt)))
			b.ReportMetric(float64(size), "bytes/snapshot")
			b.ReportMetric(float64(size*len(keptAfterTwoWeeks(45*time.Second)))/1e6, "MB/14d")
		})
	}
}
