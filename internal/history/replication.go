package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Replication is what the metadata has shown of brokers and ISRs.
type Replication struct {
	// MetadataFrom is the address that gave the last metadata.
	MetadataFrom string
	// Brokers is sorted by ID.
	Brokers []Broker
	// ISRs holds each topic's in-sync replicas, by partition number.
	ISRs map[cluster.TopicKey][][]int32
	// Incomplete holds the partitions that have a replica outside the ISR.
	Incomplete map[cluster.PartitionKey]IncompletePartition
	// Outages holds the topics that have lately refused writes.
	Outages map[cluster.TopicKey]Outages
}

// Broker is a broker as it was last seen. One that is down keeps its address and rack.
type Broker struct {
	cluster.Broker
	Churn Churn
	// SilentSince is from when it has failed our pings while others answered, or Never. SilentAt is when it last did.
	SilentSince Time
	SilentAt    Time
}

// IncompletePartition is a partition with a replica outside its ISR.
type IncompletePartition struct {
	Replicas    []int32
	OutOfSync   []int32
	Adding      []int32
	Reassigning bool
}

// Complete returns the topology with what Kafka has stopped saying: where the
// brokers that are down were, and the reassignments while no controller answers.
func (r Replication) Complete(topology *cluster.Topology) *cluster.Topology {
	if topology.ReassignmentsUnanswered {
		topology = topology.WithReassignments(r.lastReassignments(topology))
	}
	completed := *topology
	completed.Brokers = slices.Clone(topology.Brokers)
	for i, broker := range completed.Brokers {
		if !broker.Up {
			last := r.broker(broker.ID)
			completed.Brokers[i].Address = last.Address
			completed.Brokers[i].Rack = last.Rack
		}
	}
	return &completed
}

// LastBrokers returns the brokers as they were last seen.
func (r Replication) LastBrokers() []cluster.Broker {
	brokers := make([]cluster.Broker, len(r.Brokers))
	for i, broker := range r.Brokers {
		brokers[i] = broker.Broker
	}
	return brokers
}

// lastReassignments returns those that nothing in the topology shows to have ended.
func (r Replication) lastReassignments(topology *cluster.Topology) cluster.Reassignments {
	reassignments := cluster.Reassignments{}
	for key, last := range r.Incomplete {
		topic := topology.Topic(key.Topic.Name)
		partition := topic.Partition(key.Partition)
		if !last.Reassigning || partition == nil || topic.Key() != key.Topic {
			continue
		}
		if !partition.FullISR() && slices.Equal(partition.Replicas, last.Replicas) {
			reassignments[cluster.TopicPartition{Topic: topic.Name, Partition: key.Partition}] = last.Adding
		}
	}
	return reassignments
}

// broker returns the zero Broker for one that was never seen.
func (r Replication) broker(id int32) Broker {
	i := slices.IndexFunc(r.Brokers, func(b Broker) bool { return b.ID == id })
	if i < 0 {
		return Broker{}
	}
	return r.Brokers[i]
}

func (r Replication) advance(metadata cluster.Metadata, earlier cluster.Readings, at clock) Replication {
	topology := r.Complete(metadata.Topology)
	next := Replication{MetadataFrom: metadata.From, ISRs: r.ISRs, Incomplete: r.Incomplete}

	var changes isrChanges
	if metadata.Topology != earlier.Topology {
		next.ISRs = r.copyISRs(topology)
		next.Incomplete = r.incompletePartitions(topology)
		if r.comparableWith(metadata.From, topology) {
			changes = r.changesIn(topology)
		}
	}

	next.Outages = followOutages(r.Outages, next.refusingTopics(topology, earlier.Configs), at)
	if earlier.Configs == nil {
		next.keepPresumedOutages(r.Outages, at)
	}

	outOfSync := next.brokersOutOfSync()
	for _, broker := range topology.Brokers {
		known := r.broker(broker.ID)
		known.Broker = broker
		known.Churn = known.Churn.advance(changes[broker.ID], outOfSync[broker.ID], at.now)
		next.Brokers = append(next.Brokers, known)
	}
	return next
}

// followPings blames no broker if none answers, as then it is we who are cut off.
func (r Replication) followPings(pings *cluster.Pings, now Time) Replication {
	answers := func(broker Broker) bool { return pings.Reachable(broker.Broker).Or(false) }
	isCutOff := !slices.ContainsFunc(r.Brokers, answers)

	r.Brokers = slices.Clone(r.Brokers)
	for i := range r.Brokers {
		broker := &r.Brokers[i]
		switch {
		case isCutOff && broker.SilentAt == broker.SilentSince:
			// The cut may have come in the middle of the one round that it failed.
			broker.SilentSince = Never
		case isCutOff:
		case pings.Reachable(broker.Broker).Or(true):
			broker.SilentSince = Never
		case broker.SilentSince == Never:
			broker.SilentSince = now
			broker.SilentAt = now
		default:
			broker.SilentAt = now
		}
	}
	return r
}

// copyISRs copies only the topics whose ISRs have changed.
func (r Replication) copyISRs(topology *cluster.Topology) map[cluster.TopicKey][][]int32 {
	hasISR := func(p cluster.Partition, isr []int32) bool { return slices.Equal(p.ISR, isr) }
	all := make(map[cluster.TopicKey][][]int32, len(topology.Topics))
	for _, topic := range topology.Topics {
		isrs := r.ISRs[topic.Key()]
		if !slices.EqualFunc(topic.Partitions, isrs, hasISR) {
			isrs = make([][]int32, len(topic.Partitions))
			for i, partition := range topic.Partitions {
				isrs[i] = slices.Clone(partition.ISR)
			}
		}
		all[topic.Key()] = isrs
	}
	return all
}

func (r Replication) incompletePartitions(topology *cluster.Topology) map[cluster.PartitionKey]IncompletePartition {
	incomplete := map[cluster.PartitionKey]IncompletePartition{}
	for _, topic := range topology.Topics {
		for number, partition := range topic.Partitions {
			if partition.FullISR() {
				continue
			}
			key := cluster.PartitionKey{Topic: topic.Key(), Partition: int32(number)}
			// Reassignments are listed after the metadata is read, and one may end in between.
			wasAdding := r.Incomplete[key].Adding
			notOutOfSync := func(id int32) bool { return !partition.OutOfSync(id) || slices.Contains(wasAdding, id) }
			incomplete[key] = IncompletePartition{
				Replicas:    slices.Clone(partition.Replicas),
				OutOfSync:   slices.DeleteFunc(slices.Clone(partition.Replicas), notOutOfSync),
				Adding:      slices.Clone(partition.Adding()),
				Reassigning: partition.Reassigning(),
			}
		}
	}
	return incomplete
}
