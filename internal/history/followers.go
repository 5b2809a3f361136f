package history

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Follower is a live replica outside its ISR.
type Follower struct {
	// Lag is in offsets behind the high watermark.
	Lag maybe.Of[int64]
	// GainedAt is when its lag last fell, or else when it was first seen.
	GainedAt   Time
	LastSeenAt Time
}

func advanceFollowers(
	memory Memory, reading *cluster.Followers, topology *cluster.Topology, now Time,
) map[cluster.Replica]Follower {
	followers := make(map[cluster.Replica]Follower, len(reading.Behind))
	for _, behind := range reading.Behind {
		topic := topology.Topic(behind.Topic.Name)
		if topic == nil {
			continue
		}
		log := memory.Consumption.Logs(topic).Of(behind.Partition)
		lag := maybe.If(log.Known && behind.End.Known, max(0, log.Value.End-behind.End.Value))

		follower, seen := memory.Followers[behind.Replica]
		gained := lag.Known && follower.Lag.Known && lag.Value < follower.Lag.Value
		if !seen || gained {
			follower.GainedAt = now
		}
		follower.Lag = lag
		follower.LastSeenAt = now
		followers[behind.Replica] = follower
	}
	return followers
}
