package cluster

import "example.com/kafka-lookout/internal/maybe"

// Quorum is what a broker said when it was asked for the KRaft controllers. It
// is empty if we could not ask.
type Quorum struct {
	Leader maybe.Of[int32]
	// Voters is sorted by ID.
	Voters []Voter
	// CaughtUpAt says when each voter and broker last had the whole metadata log, in milliseconds on the
	// leader's clock. The leader's own entry is the time of the reading. It is nil before Kafka 3.3.
	CaughtUpAt map[int32]int64

	// The rest is what could be found out when no leader answered.

	// Withheld is set if the question was denied, or is not supported.
	Withheld bool
	// LogAdvances is set if the brokers still receive metadata records, which takes a working quorum.
	LogAdvances bool
	// NoController is set if brokers answer us, but find no active controller to ask.
	NoController bool
	// NotHidden is set if they are KRaft brokers that cannot forward other requests either. A service
	// that only keeps its quorum to itself can.
	NotHidden bool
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
