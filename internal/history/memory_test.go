package history_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

// describe prints all that a value holds, with maps in order and no difference between nil and empty.
func describe(memory history.Memory) string { return fmt.Sprintf("%+v", memory) }

func saveAndLoad(t require.TestingT, memory history.Memory) history.Memory {
	var file bytes.Buffer
	require.NoError(t, gob.NewEncoder(&file).Encode(memory))
	var loaded history.Memory
	require.NoError(t, gob.NewDecoder(&file).Decode(&loaded))
	return loaded
}

// drawChange does one random thing to the cluster.
func drawChange(t *rapid.T, c *clustertest.Cluster) {
	broker := rapid.SampledFrom(c.Brokers).Draw(t, "broker").ID
	partition := rapid.Int32Range(0, int32(len(c.Topics["a"].Partitions)-1)).Draw(t, "partition")
	group := fmt.Sprint("group-", rapid.IntRange(0, 3).Draw(t, "group"))
	log := c.Logs[cluster.TopicPartition{Topic: "a", Partition: partition}]

	switch rapid.IntRange(0, 7).Draw(t, "change") {
	case 0:
		c.Kill(broker)
	case 1:
		c.Revive(broker)
	case 2:
		c.Join(group, rapid.String().Draw(t, "member"), "a", partition)
	case 3:
		delete(c.Groups, group)
	case 4:
		c.Topics["a"].ID[0]++
	case 5:
		c.Commit(group, "a", partition, rapid.Int64Range(0, log.End).Draw(t, "commit"))
	default:
		c.SetLog("a", partition, log.Start, log.End+rapid.Int64Range(1, 100).Draw(t, "records"))
	}
}

// drawReadings returns one of every reading that the memory learns from, but the search's.
func drawReadings(t *rapid.T, c *clustertest.Cluster) []cluster.Reading {
	partition := cluster.PartitionKey{Topic: c.Topics["a"].Key()}
	offset := rapid.Int64Range(0, 2).Draw(t, "offset")
	follower := cluster.Follower{Replica: cluster.Replica{PartitionKey: partition, Broker: 1}, End: maybe.Known(offset)}
	return []cluster.Reading{
		c.Metadata(),
		c.Offsets(),
		&cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{partition: offset}},
		&cluster.Followers{Behind: []cluster.Follower{follower}},
		&cluster.Quorum{Leader: maybe.If(offset > 0, int32(1))},
	}
}

// answerHalfway says that every record was written halfway between the time asked for and now,
// and that one marker comes first.
func answerHalfway(now time.Time) history.Ask {
	return func(questions cluster.Questions) (cluster.Lookups, bool) {
		var answers cluster.Lookups
		for _, query := range questions.Times {
			halfway := (query.From + now.UnixMilli()) / 2
			answers.Times = append(answers.Times, cluster.TimeAnswer{Query: query, Found: true, Timestamp: halfway})
		}
		for _, query := range questions.Batches {
			answer := cluster.BatchAnswer{Query: query, Next: query.Offset + 1, Content: cluster.Record}
			answers.Batches = append(answers.Batches, answer)
		}
		return answers, true
	}
}

func TestTheStepIsPureAndTheMemoryCanBeSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := modeltest.NewWatch(clustertest.Draw(t), interval)
		w.Readings.ACLs.HideTopics = rapid.Bool().Draw(t, "transactions may be hidden")
		step := func(reading cluster.Reading) {
			before := w.Memory
			described := describe(before)
			afterRestart := history.Advance(saveAndLoad(t, before), history.Step{
				Reading:  reading,
				At:       w.Now,
				Earlier:  w.Readings,
				Settings: w.Settings,
			})

			w.Read(reading)
			require.Equal(t, described, describe(before), "the step changed the memory that it was given")
			require.Equal(t, describe(w.Memory), describe(afterRestart))
		}

		for range rapid.IntRange(1, 4).Draw(t, "polls") {
			for range rapid.IntRange(0, 6).Draw(t, "changes") {
				drawChange(t, w.Cluster)
			}
			w.Now = w.Now.Add(rapid.SampledFrom([]time.Duration{time.Second, interval, time.Hour}).Draw(t, "pause"))
			for _, reading := range drawReadings(t, w.Cluster) {
				step(reading)
			}

			described := describe(w.Memory)
			found := history.Search(w.Memory, w.Settings, 100, answerHalfway(w.Now))
			require.Equal(t, described, describe(w.Memory), "the search changed the memory")
			step(found)
		}
	})
}

func TestTheMemoryPointsIntoNoReading(t *testing.T) {
	w := threeBrokers()
	w.Cluster.Kill(3)
	w.Cluster.Commit("g", "t", 0, 0)
	offsets := w.Cluster.Offsets()
	offsets.Commits["g"][0].ShareLags = []maybe.Of[int64]{maybe.Known[int64](0)}
	w.Read(w.Cluster.Metadata(), offsets)
	described := describe(w.Memory)

	for _, partition := range w.Readings.Topology.Topics[0].Partitions {
		clear(partition.ISR)
		clear(partition.Replicas)
	}
	clear(w.Readings.Topology.Brokers)
	offsets.Commits["g"][0].Commits[0].Offset = 7
	offsets.Commits["g"][0].ShareLags[0].Value = 7
	assert.Equal(t, described, describe(w.Memory))
}

func TestAnotherClusterStartsAfresh(t *testing.T) {
	w := oneGroup()
	w.Read(&cluster.Quorum{Leader: maybe.Known[int32](1)})

	w.Cluster.ID = "another"
	w.Read(w.Cluster.Metadata())
	assert.Equal(t, "another", w.Memory.ClusterID)
	assert.Empty(t, w.Memory.Consumption.Groups)
	assert.Equal(t, history.Never, w.Memory.QuorumAnsweredAt)
	assert.Len(t, w.Memory.Replication.ISRs, 2)
}
