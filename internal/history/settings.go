package history

import "time"

// Settings holds every threshold. Each is a time, so the interval of a poll
// decides how precisely a fact is known and never what it means.
type Settings struct {
	// Precision is the error that lag in seconds may have: the offsets interval.
	Precision time.Duration
	// Grace is how long a commit or a log is taken to hold while it cannot be read.
	Grace time.Duration

	// Stall is how long a record must wait at a commit that does not move, at least, to count as a stall.
	Stall time.Duration
	// Behind is the time lag from which a group is no longer keeping up.
	Behind time.Duration
	// Marker is how long after its records a transaction's marker may arrive.
	Marker time.Duration
	// Moving is how long after a commit the consumer is taken to be running.
	Moving time.Duration
	// Restart is how long a member that keeps crashing may stay away.
	Restart time.Duration
	// CatchingUp is how long one gain counts, for a consumer that commits seldom.
	CatchingUp time.Duration
	// CommitPeriod is a time in which every working consumer commits. Rates are taken over at most this.
	CommitPeriod time.Duration
	// Rebalancing is how long one rebalance counts.
	Rebalancing time.Duration
	// Stuck is how long a transaction or a new replica may make no progress.
	Stuck time.Duration
	// Outage is how long one outage of a topic counts towards the next.
	Outage time.Duration
	// Silence is how long no broker must answer for that to count as an outage.
	Silence time.Duration
	// Recovery is how long a group has to catch up after an outage, before it is held to its objective again.
	Recovery time.Duration
}

// NewSettings returns the settings for offsets that are read at this interval.
func NewSettings(interval time.Duration) Settings {
	return Settings{
		Precision: interval,
		// A crash hides a partition some seconds before Kafka calls it leaderless.
		// What was last read must outlast that, and a few failed polls.
		Grace: max(time.Minute, 3*interval),

		Stall:  45 * time.Second,
		Behind: 45 * time.Second,
		// The default of transaction.timeout.ms.
		Marker: time.Minute,
		Moving: 10 * time.Minute,
		// Kubernetes waits up to 5 minutes before it starts a container again.
		Restart:      6 * time.Minute,
		CatchingUp:   2 * time.Minute,
		CommitPeriod: 5 * time.Minute,
		// A member that keeps missing max.poll.interval.ms, 5 minutes by default, leaves again within this.
		Rebalancing: 7 * time.Minute,
		Stuck:       15 * time.Second,
		Outage:      10 * time.Minute,
		Silence:     10 * time.Second,
		// More than session.timeout.ms, 45 seconds by default, for which a group may wait for a lost member.
		Recovery: time.Minute,
	}
}

// Hastened divides the thresholds, for the demo and for tests.
func (s Settings) Hastened(factor int) Settings {
	thresholds := []*time.Duration{
		&s.Stall, &s.Behind, &s.Marker, &s.Moving, &s.Restart,
		&s.CatchingUp, &s.CommitPeriod, &s.Rebalancing, &s.Stuck, &s.Outage, &s.Silence, &s.Recovery,
	}
	for _, threshold := range thresholds {
		*threshold /= time.Duration(factor)
	}
	return s
}
