package model

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Quorum is the state of the KRaft controllers.
type Quorum struct {
	// Available is false only for a quorum that has answered before. A managed
	// service may never answer, and that must page nobody.
	Available maybe.Of[bool]
	Leader    maybe.Of[int32]
	Voters    []cluster.Voter
	// SpareVoters is how many more can be lost before the cluster's metadata freezes.
	SpareVoters maybe.Of[int]
}

func newQuorum(snapshot Snapshot) Quorum {
	reading := snapshot.Readings.Quorum
	if reading == nil {
		return Quorum{}
	}
	if !reading.Leader.Known {
		isLost := reading.NoController && snapshot.Memory.QuorumAnsweredAt != history.Never
		return Quorum{Available: maybe.If(isLost, false)}
	}

	following := 0
	for _, voter := range reading.Voters {
		if voter.Following {
			following++
		}
	}
	majority := len(reading.Voters)/2 + 1
	return Quorum{
		Available:   maybe.Known(true),
		Leader:      reading.Leader,
		Voters:      reading.Voters,
		SpareVoters: maybe.Known(following - majority),
	}
}
