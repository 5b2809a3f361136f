package poll

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/progress"
)

// A crash hides a partition some seconds before Kafka calls it leaderless. What
// was last read must last that long, but not so long that it misleads.
const shortestMemory = time.Minute

// Look-ups by time may hold back a reading for this long.
const lookupTime = 2 * time.Second

// memory ages the values that a poll could not read.
type memory struct {
	elapsed, limit time.Duration
}

// age returns for how long a value has been missed, and whether to keep it.
// Nothing is missed while its partition is offline, as it cannot change then.
func (m memory) age(missed time.Duration, home *cluster.Partition) (time.Duration, bool) {
	if home == nil || !home.Offline() {
		missed += m.elapsed
	}
	return missed, missed <= m.limit
}

// pollOffsets reads commits before end offsets, so that no commit is ahead of its log.
func (p *Poller) pollOffsets(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	before := cmp.Or(known.Offsets, &cluster.Offsets{})
	memory := memory{elapsed: time.Since(p.offsets.readAt), limit: max(shortestMemory, freshIntervals*p.offsets.interval)}

	groupsCtx, cancel := halfOf(ctx)
	defer cancel()
	groups, listers, groupsErr := p.readGroups(groupsCtx, known.Topology, before.Groups, memory)
	logs, logsErr := p.readLogs(ctx, before.Logs, memory)

	offsets := &cluster.Offsets{Logs: logs, Groups: groups, GroupsComplete: groupsErr == nil, Unseen: unseenPartitions(known, listers)}
	latest, _ := p.recall()
	if latest.Topology.ClusterID != known.Topology.ClusterID {
		return errNoMetadata
	}
	latest.Offsets = offsets
	lookupsErr := p.trackProgress(ctx, latest, before)

	p.publish(p.offsets, func(state *cluster.State) { state.Offsets = offsets })
	if known.Offsets == nil { // These build on the end offsets.
		p.transactions.wake()
		p.followers.wake()
	}
	return cmp.Or(groupsErr, logsErr, lookupsErr)
}

// trackProgress works out lag in seconds. Look-ups that run out of time go on in the next poll.
func (p *Poller) trackProgress(ctx context.Context, state cluster.State, before *cluster.Offsets) (err error) {
	start := time.Now()
	state.Offsets.UnknownWaits = p.tracker.Advance(state, before, start, p.offsets.interval).Narrow(func(lookups []progress.Lookup) bool {
		queries, places := logQueries{}, map[int32][]*progress.Lookup{}
		for i, lookup := range lookups {
			leader := state.Topology.Partition(lookup.Topic, lookup.Partition).Leader
			if leader != cluster.NoLeader {
				queries[leader] = append(queries[leader], kafka.LogQuery{TopicPartition: lookup.TopicPartition, Time: lookup.At})
				places[leader] = append(places[leader], &lookups[i])
			}
		}
		err = cmp.Or(err, p.askForOffsets(ctx, state.Topology, queries, p.offsets.pool.OffsetsAt))
		for leader, batch := range queries {
			for i, query := range batch {
				places[leader][i].Offset, places[leader][i].Timestamp, places[leader][i].Answered = query.End, query.Time, query.Err == nil
			}
		}
		return len(queries) > 0 && time.Since(start) < lookupTime
	})
	return err
}

func unseenPartitions(known cluster.State, listers []int32) (unseen []int32) {
	if topic := known.Topology.Topic(cluster.OffsetsTopic); topic != nil {
		for i, partition := range topic.Partitions {
			if !slices.Contains(listers, partition.Leader) && (known.Offsets == nil || slices.Contains(known.Offsets.Unseen, int32(i))) {
				unseen = append(unseen, int32(i))
			}
		}
	}
	return unseen
}
