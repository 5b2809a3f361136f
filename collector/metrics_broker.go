package collector

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

func brokerMetrics() []Metric {
	return []Metric{
		{
			Name: "kafka_brokers", Help: "Brokers that Kafka lists.",
			collect: func(v *View, out *series) { out.add(float64(len(v.Topology.LiveBrokers()))) },
		},
		{
			Name: "kafka_broker_info", Help: "Always 1, for each broker that Kafka lists.", Labels: []string{"id", "address"},
			collect: func(v *View, out *series) {
				for _, broker := range v.Topology.LiveBrokers() {
					out.add(1, number(broker.ID), cluster.Label(broker.Address))
				}
			},
		},
		{
			Name: "kafka_broker_rack_info", Help: "Always 1, for each broker whose rack is known.", Labels: []string{"broker", "rack"},
			collect: func(v *View, out *series) {
				for _, broker := range v.Topology.Brokers {
					if broker.Rack != "" {
						out.add(1, number(broker.ID), cluster.Label(broker.Rack))
					}
				}
			},
		},
		perBroker("kafka_broker_up", "1 if Kafka lists the broker, 0 if it holds replicas but is gone.", 0,
			func(_ *View, b cluster.Broker) float64 { return flag(b.Up) }),
		{
			Name: "kafka_broker_reachable", Help: "1 if the broker answers us, whatever Kafka says of it.", Labels: []string{"broker"}, Traits: live,
			collect: func(v *View, out *series) {
				for _, id := range slices.Sorted(maps.Keys(v.Reachable)) {
					out.add(flag(v.Reachable[id]), number(id))
				}
			},
		},
		perBroker("kafka_broker_leader_partitions", "Partitions that the broker leads.", Replication,
			func(v *View, b cluster.Broker) float64 { return float64(v.Loads[b.ID].Leaders) }),
		perBroker("kafka_broker_replicas", "Replicas that the broker holds.", 0,
			func(v *View, b cluster.Broker) float64 { return float64(v.Loads[b.ID].Replicas) }),
		perBroker("kafka_broker_out_of_sync_replicas", "The broker's replicas outside their ISR, apart from those that a reassignment is adding.", Replication,
			func(v *View, b cluster.Broker) float64 { return float64(v.Loads[b.ID].OutOfSync) }),
		perBroker("kafka_broker_isr_shrinks_total", "Times that a replica of the broker was seen to leave an ISR.", live|Counter|History|Replication,
			func(v *View, b cluster.Broker) float64 { return float64(v.Churn[b.ID].Shrinks) }),
		perBroker("kafka_broker_isr_expands_total", "Times that a replica of the broker was seen to rejoin an ISR.", live|Counter|History|Replication,
			func(v *View, b cluster.Broker) float64 { return float64(v.Churn[b.ID].Expands) }),
		perBroker("kafka_broker_isr_recent_episodes", "Separate times that the broker fell out of sync in the last 30 minutes.", live|History|Replication,
			func(v *View, b cluster.Broker) float64 { return float64(v.Churn[b.ID].Episodes) }),
		perInternalTopic("kafka_internal_topic_leader_partitions", "Partitions of the internal topic that the broker leads.",
			func(load *cluster.BrokerLoad) int { return load.Leaders }),
		perInternalTopic("kafka_internal_topic_sole_replica_partitions", "Partitions of the internal topic whose only replica is on the broker.",
			func(load *cluster.BrokerLoad) int { return load.SoleReplicas }),
	}
}

func perBroker(name, help string, traits Traits, value func(*View, cluster.Broker) float64) Metric {
	return Metric{name, help, []string{"broker"}, traits, func(v *View, out *series) {
		if v.Topology != nil {
			for _, broker := range v.Topology.Brokers {
				// Where topics may be hidden, finding no fault does not show that there is none.
				if value := value(v, broker); value > 0 || traits&Replication == 0 || !v.Hidden.Topics {
					out.add(value, number(broker.ID))
				}
			}
		}
	}}
}

func perInternalTopic(name, help string, value func(*cluster.BrokerLoad) int) Metric {
	return Metric{name, help, []string{"topic", "broker"}, Replication, func(v *View, out *series) {
		for _, name := range cluster.InternalTopics() {
			if topic := v.Topology.Topic(name); topic != nil {
				loads := v.Topology.Load(*topic)
				for _, broker := range v.Topology.Brokers {
					out.add(float64(value(loads[broker.ID])), name, number(broker.ID))
				}
			}
		}
	}}
}
