package collector

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

func brokerMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_brokers",
			Help:   "Brokers that Kafka lists.",
			Series: perCluster(func(v *View) value { return number(len(v.Model.Topology.LiveBrokers())) }),
		},
		{
			Name:   "kafka_broker_info",
			Help:   "Always 1, for each broker that Kafka lists.",
			Series: Series{Labels: []string{"id", "address"}, collect: collectAddresses},
		},
		{
			Name:   "kafka_broker_rack_info",
			Help:   "Always 1, for each broker whose rack is known.",
			Hold:   slowFact(metadataIsRead),
			Series: Series{Labels: []string{"broker", "rack"}, collect: collectRacks},
		},
		{
			Name:   "kafka_broker_up",
			Help:   "1 if Kafka lists the broker, 0 if it holds replicas but is gone.",
			Hold:   Hold{keeps: isZero, until: metadataIsRead},
			Series: perBroker(func(b *model.Broker) value { return flag(b.Up) }),
		},
		{
			Name:   "kafka_broker_reachable",
			Help:   "1 if the broker answers us, whatever Kafka says of it.",
			Traits: live,
			Series: perBroker(func(b *model.Broker) value { return maybeFlag(b.Reachable) }),
		},
		{
			Name:   "kafka_broker_unresponsive",
			Help:   "1 if Kafka lists the broker, and it does not answer us while others do. Left out otherwise.",
			Traits: live,
			Series: perBroker(func(b *model.Broker) value { return onlyIf(b.Unresponsive) }),
		},
		{
			Name:   "kafka_broker_leader_partitions",
			Help:   "Partitions that the broker leads.",
			Traits: Replication,
			Hold:   slowFact(metadataIsRead),
			Series: countPerBroker(func(b *model.Broker) int { return b.Load.Leaders }),
		},
		{
			Name:   "kafka_broker_replicas",
			Help:   "Replicas that the broker holds.",
			Hold:   slowFact(metadataIsRead),
			Series: perBroker(func(b *model.Broker) value { return number(b.Load.Replicas) }),
		},
		{
			Name:   "kafka_broker_out_of_sync_replicas",
			Help:   "The broker's replicas outside their ISR, apart from those that a reassignment is adding.",
			Traits: Replication,
			Hold:   badNews(metadataIsRead),
			Series: countPerBroker(func(b *model.Broker) int { return b.Load.OutOfSync }),
		},
		{
			Name:   "kafka_broker_isr_shrinks_total",
			Help:   "Times that a replica of the broker was seen to leave an ISR.",
			Traits: live | Counter | History | Replication,
			Series: countPerBroker(func(b *model.Broker) int64 { return b.ISRShrinks }),
		},
		{
			Name:   "kafka_broker_isr_expands_total",
			Help:   "Times that a replica of the broker was seen to rejoin an ISR.",
			Traits: live | Counter | History | Replication,
			Series: countPerBroker(func(b *model.Broker) int64 { return b.ISRExpands }),
		},
		{
			Name:   "kafka_broker_isr_recent_episodes",
			Help:   "Separate times that the broker fell out of sync in the last 30 minutes.",
			Traits: live | History | Replication,
			Hold:   badNews(metadataIsRead),
			Series: countPerBroker(func(b *model.Broker) int { return b.RecentEpisodes }),
		},
		{
			Name:   "kafka_internal_topic_leader_partitions",
			Help:   "Partitions of the internal topic that the broker leads.",
			Traits: Replication,
			Hold:   slowFact(metadataIsRead),
			Series: perInternalLoad(func(load *model.Load) value { return number(load.Leaders) }),
		},
		{
			Name:   "kafka_internal_topic_sole_replica_partitions",
			Help:   "Partitions of the internal topic whose only replica is on the broker.",
			Traits: Replication,
			Hold:   slowFact(metadataIsRead),
			Series: perInternalLoad(func(load *model.Load) value { return number(load.SoleReplicas) }),
		},
	}
}

func perBroker(read func(*model.Broker) value) Series {
	collect := func(v *View, out *sink) {
		for i := range v.Model.Brokers {
			broker := &v.Model.Brokers[i]
			out.add(read(broker), idLabel(broker.ID))
		}
	}
	return Series{Labels: []string{"broker"}, collect: collect}
}

// countPerBroker is for what is counted over all topics. Where topics may be
// hidden, finding none does not show that there are none, so 0 is left out.
func countPerBroker[T integer](count func(*model.Broker) T) Series {
	collect := func(v *View, out *sink) {
		if !v.Model.Connected() {
			return
		}
		for i := range v.Model.Brokers {
			broker := &v.Model.Brokers[i]
			if n := count(broker); n > 0 || !v.Model.ACLs.HideTopics {
				out.add(number(n), idLabel(broker.ID))
			}
		}
	}
	return Series{Labels: []string{"broker"}, collect: collect}
}

func perInternalLoad(read func(*model.Load) value) Series {
	collect := func(v *View, out *sink) {
		for _, name := range cluster.InternalTopics() {
			for _, broker := range v.Model.Brokers {
				if load := broker.InternalLoads[name]; load != nil {
					out.add(read(load), name, idLabel(broker.ID))
				}
			}
		}
	}
	return Series{Labels: []string{"topic", "broker"}, collect: collect}
}

func collectAddresses(v *View, out *sink) {
	for _, broker := range v.Model.Brokers {
		out.add(onlyIf(broker.Up), idLabel(broker.ID), text.Label(broker.Address))
	}
}

func collectRacks(v *View, out *sink) {
	for _, broker := range v.Model.Brokers {
		out.add(onlyIf(broker.Rack != ""), idLabel(broker.ID), text.Label(broker.Rack))
	}
}
