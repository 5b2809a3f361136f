package cluster

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// Pings says which brokers answer us, by address.
type Pings struct {
	Replies map[string]Ping
}

// StoreIn implements Reading.
func (p *Pings) StoreIn(readings *Readings) { readings.Pings = p }

// Ping is the outcome of asking one broker for the list of brokers.
type Ping struct {
	Answered      bool
	Lists         []Broker
	UsesZooKeeper bool
}

// Reachable says whether a broker answers. It is unknown for a live broker that
// has not been pinged yet. The receiver may be nil.
func (p *Pings) Reachable(broker Broker) maybe.Of[bool] {
	if p != nil {
		if ping, pinged := p.Replies[broker.Address]; pinged {
			return maybe.Known(ping.Answered)
		}
	}
	return maybe.If(!broker.Up, false)
}

// AnyAnswered reports whether at least one broker did.
func (p *Pings) AnyAnswered() bool {
	for _, reply := range p.Replies {
		if reply.Answered {
			return true
		}
	}
	return false
}

// UsesZooKeeper reports whether a broker is known to. The receiver may be nil.
func (p *Pings) UsesZooKeeper(broker Broker) bool {
	return p != nil && p.Replies[broker.Address].UsesZooKeeper
}

// ACLs says what Kafka may leave out of its listings, without an error, for lack of Describe.
type ACLs struct {
	HideTopics bool
	HideGroups bool
}

// StoreIn implements Reading.
func (a ACLs) StoreIn(readings *Readings) { readings.ACLs = a }

// Validity is the period of a certificate.
type Validity struct {
	From  time.Time
	Until time.Time
}
