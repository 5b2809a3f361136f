package cluster

import "example.com/kafka-lookout/internal/maybe"

// Quorum is what a broker said when it was asked for the KRaft controllers. It
// is empty if we could not ask.
type Quorum struct {
	Leader maybe.Of[int32]
	// Voters is sorted by ID.
	Voters []Voter
	// NoController is set if the broker found no active controller to ask.
	NoController bool
}

// StoreIn implements Reading.
func (q *Quorum) StoreIn(readings *Readings) { readings.Quorum = q }

// Voter is one controller.
type Voter struct {
	ID int32
	// Lag is how many metadata records it lacks.
	Lag       maybe.Of[int64]
	Following bool
}
