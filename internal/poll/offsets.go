package poll

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// A crash hides a partition some seconds before Kafka calls it leaderless. What
// was last read must last that long, but not so long that it misleads.
const shortestMemory = time.Minute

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

	// Half of the time is kept for the logs, whatever the coordinators do.
	deadline, _ := ctx.Deadline()
	groupsCtx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	groups, groupsErr := p.readGroups(groupsCtx, known.Topology, before.Groups, memory)
	logs, logsErr := p.readLogs(ctx, before.Logs, memory)

	p.publish(p.offsets, func(state *cluster.State) {
		if state.Topology.ClusterID == known.Topology.ClusterID {
			state.Offsets = &cluster.Offsets{Logs: logs, Groups: groups, GroupsComplete: groupsErr == nil, Unseen: unseenPartitions(known)}
		}
	})
	return cmp.Or(groupsErr, logsErr)
}

func unseenPartitions(known cluster.State) (unseen []int32) {
	if topic := known.Topology.Topic(cluster.OffsetsTopic); topic != nil {
		for i, partition := range topic.Partitions {
			if partition.Offline() && (known.Offsets == nil || slices.Contains(known.Offsets.Unseen, int32(i))) {
				unseen = append(unseen, int32(i))
			}
		}
	}
	return unseen
}
