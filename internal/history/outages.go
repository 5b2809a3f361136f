package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Outages says when a topic has lately had a partition offline or under min ISR.
type Outages struct {
	// Starts holds when each recent one began.
	Starts  []Time
	Ongoing bool
	// Presumed is set while only an earlier process has seen that it is Ongoing.
	Presumed bool
}

// refusingTopics returns those with such a partition now.
func (r Replication) refusingTopics(topology *cluster.Topology, configs *cluster.Configs) map[cluster.TopicKey]bool {
	refusing := map[cluster.TopicKey]bool{}
	for key := range r.Incomplete {
		partition := topology.Partition(key.Topic.Name, key.Partition)
		if topology.RefusesWrites(partition, configs.Topic(key.Topic.Name)) {
			refusing[key.Topic] = true
		}
	}
	return refusing
}

func followOutages(
	before map[cluster.TopicKey]Outages, refusing map[cluster.TopicKey]bool, at clock,
) map[cluster.TopicKey]Outages {
	next := map[cluster.TopicKey]Outages{}
	for topic, outages := range before {
		starts := recentStarts(outages.Starts, at)
		if len(starts) > 0 {
			next[topic] = Outages{Starts: starts}
		}
	}

	for topic := range refusing {
		outages := next[topic]
		outages.Ongoing = true
		if !before[topic].Ongoing {
			outages.Starts = append(outages.Starts, at.now)
		}
		next[topic] = outages
	}
	return next
}

// keepPresumedOutages keeps one outage from counting again after a restart.
// Until the settings are read, nothing says whether an incomplete ISR is under its minimum.
func (r Replication) keepPresumedOutages(before map[cluster.TopicKey]Outages, at clock) {
	for key := range r.Incomplete {
		if outages := before[key.Topic]; outages.Presumed {
			outages.Starts = recentStarts(outages.Starts, at)
			r.Outages[key.Topic] = outages
		}
	}
}

func recentStarts(starts []Time, at clock) []Time {
	isOld := func(start Time) bool { return at.now.Sub(start) > at.settings.Outage }
	return slices.DeleteFunc(slices.Clone(starts), isOld)
}

// Silences says when no broker has answered. A cluster that comes and goes as a whole shows no offline partition.
type Silences struct {
	// Since is when the present one began, or Never.
	Since Time
	// Lasting holds those that were more than a blip.
	Lasting Outages
}

func (s Silences) advance(pings *cluster.Pings, at clock) Silences {
	next := Silences{Lasting: Outages{Starts: recentStarts(s.Lasting.Starts, at)}}
	if pings.AnyAnswered() {
		return next
	}

	next.Since = s.Since
	if next.Since == Never {
		next.Since = at.now
	}
	next.Lasting.Ongoing = at.now.Sub(next.Since) >= at.settings.Silence
	if next.Lasting.Ongoing && !s.Lasting.Ongoing {
		next.Lasting.Starts = append(next.Lasting.Starts, at.now)
	}
	return next
}
