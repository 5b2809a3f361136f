package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// placer chooses brokers for new replicas.
type placer struct {
	topology *cluster.Topology
	brokers  []cluster.Broker
	// held counts each broker's replicas of all topics, to break ties.
	held []int
}

func newPlacer(topology *cluster.Topology) *placer {
	p := &placer{topology: topology, brokers: topology.LiveBrokers()}
	p.held = p.replicaCounts(topology.Topics...)
	return p
}

func (p *placer) replicaCounts(topics ...cluster.Topic) []int {
	loads := p.topology.Load(topics...)
	counts := make([]int, len(p.brokers))
	for i, broker := range p.brokers {
		counts[i] = loads[broker.ID].Replicas
	}
	return counts
}

// place returns every partition's replica list, filled up to the factor.
func (p *placer) place(topic *cluster.Topic, factor int) [][]int32 {
	ofTopic := p.replicaCounts(*topic)
	lists := make([][]int32, len(topic.Partitions))
	var racks []string
	for number, partition := range topic.Partitions {
		replicas := append(make([]int32, 0, factor), partition.Replicas...)
		racks = racks[:0]
		for _, id := range replicas {
			broker, _ := p.topology.Broker(id)
			racks = append(racks, broker.Rack)
		}
		for len(replicas) < factor {
			i := p.choose(replicas, racks, ofTopic)
			replicas, racks = append(replicas, p.brokers[i].ID), append(racks, p.brokers[i].Rack)
			ofTopic[i]++
			p.held[i]++
		}
		lists[number] = replicas
	}
	return lists
}

// choose prefers the rack used least, then the broker with least of this topic, then of all.
func (p *placer) choose(replicas []int32, racks []string, ofTopic []int) int {
	best, bestCost := -1, [3]int{}
	for i := range p.brokers {
		broker := &p.brokers[i]
		cost := [3]int{count(racks, broker.Rack), ofTopic[i], p.held[i]}
		if (best < 0 || slices.Compare(cost[:], bestCost[:]) < 0) && !slices.Contains(replicas, broker.ID) {
			best, bestCost = i, cost
		}
	}
	return best
}
