package cluster

import "math"

// TopicHealth counts a topic's partitions by condition.
type TopicHealth struct {
	// ReplicationFactor is the smallest among the partitions.
	ReplicationFactor int
	Offline           int
	// UnderReplicated and UnderMinISR include offline partitions, as Kafka's tools do.
	UnderReplicated int
	Moving          int

	// The rest is meaningful only if ConfigKnown.
	ConfigKnown     bool
	MinISR          int
	AtMinISR        int
	UnderMinISR     int
	UncleanElection bool
}

// BrokerLoad counts what one broker holds.
type BrokerLoad struct {
	Leaders, Replicas, OutOfSync, SoleReplicas int
}

// Health rolls up the topic's partitions.
func (s State) Health(topic *Topic) TopicHealth {
	config, known := s.Configs.Topic(topic.Name)
	health := TopicHealth{
		ReplicationFactor: math.MaxInt, MinISR: math.MaxInt,
		ConfigKnown: known, UncleanElection: config.UncleanElection,
	}
	for i := range topic.Partitions {
		p := &topic.Partitions[i]
		minISR := s.Topology.MinISR(p, config)
		health.ReplicationFactor = min(health.ReplicationFactor, p.ReplicationFactor())
		health.MinISR = min(health.MinISR, minISR)
		if p.Offline() {
			health.Offline++
		}
		if p.UnderReplicated() {
			health.UnderReplicated++
		}
		if p.Moving() {
			health.Moving++
		}
		switch {
		case len(p.ISR) < minISR:
			health.UnderMinISR++
		case len(p.ISR) == minISR:
			health.AtMinISR++
		}
	}
	return health
}

// Load counts what each broker holds of these topics. Every broker has an entry.
func (t *Topology) Load(topics ...Topic) map[int32]*BrokerLoad {
	loads := make(map[int32]*BrokerLoad, len(t.Brokers))
	for _, broker := range t.Brokers {
		loads[broker.ID] = &BrokerLoad{}
	}
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			for _, id := range p.Replicas {
				load := loads[id]
				load.Replicas++
				if id == p.Leader {
					load.Leaders++
				}
				if p.OutOfSync(id) {
					load.OutOfSync++
				}
				if p.ReplicationFactor() == 1 && (id == p.Leader || p.OutOfSync(id)) {
					load.SoleReplicas++
				}
			}
		}
	}
	return loads
}
