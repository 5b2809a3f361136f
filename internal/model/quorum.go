package model

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Quorum is the state of the KRaft controllers.
type Quorum struct {
	// WasRead is set if the brokers have told all that they will, which may still leave Available unknown.
	WasRead bool
	// Available is unknown if we could not ask, and for a managed service that hides its quorum.
	Available maybe.Of[bool]
	Leader    maybe.Of[int32]
	Voters    []cluster.Voter
	// SpareVoters is how many more can be lost before the cluster's metadata freezes.
	SpareVoters maybe.Of[int]
	// CaughtUpAt is as in cluster.Quorum.
	CaughtUpAt map[int32]int64
}

// Lost reports whether there is known to be no quorum.
func (q Quorum) Lost() bool { return maybe.Is(q.Available, false) }

// Majority is how many voters a quorum needs.
func (q Quorum) Majority() int { return len(q.Voters)/2 + 1 }

// NewQuorum judges a reading, which may be nil.
func NewQuorum(reading *cluster.Quorum, memory *history.Memory) Quorum {
	if reading == nil {
		return Quorum{}
	}
	if !reading.Leader.Known {
		hasAnswered := memory.QuorumAnsweredAt != history.Never
		wasRead := reading.Withheld || reading.LogAdvances || reading.NoController
		return Quorum{WasRead: wasRead, Available: availableWithoutLeader(reading, hasAnswered)}
	}

	following := 0
	for _, voter := range reading.Voters {
		if voter.Following {
			following++
		}
	}
	quorum := Quorum{WasRead: true, Leader: reading.Leader, Voters: reading.Voters, CaughtUpAt: reading.CaughtUpAt}
	quorum.SpareVoters = maybe.Known(following - quorum.Majority())
	// Before Kafka 3.7, a leader that has lost its majority goes on answering.
	leadsMinority := following > 0 && following < quorum.Majority()
	quorum.Available = maybe.Known(!leadsMinority)
	return quorum
}

func availableWithoutLeader(reading *cluster.Quorum, hasAnswered bool) maybe.Of[bool] {
	if reading.LogAdvances {
		return maybe.If(hasAnswered, true)
	}
	isLost := reading.NoController && (hasAnswered || reading.NotHidden)
	return maybe.If(isLost, false)
}
