package plan

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

// placer chooses brokers for new replicas.
type placer struct {
	topology *cluster.Topology
	// candidates holds the live brokers.
	candidates []candidate
}

// candidate is a broker with its replicas, those planned so far included.
type candidate struct {
	cluster.Broker
	// ofTopic counts those of the topic being placed.
	ofTopic int
	ofAll   int
}

func newPlacer(m *model.Model) *placer {
	p := &placer{topology: m.Topology}
	for _, broker := range m.Brokers {
		if broker.Up {
			p.candidates = append(p.candidates, candidate{Broker: broker.Broker, ofAll: broker.Load.Replicas})
		}
	}
	return p
}

// place returns every partition's replica list, filled up to the factor.
func (p *placer) place(topic *cluster.Topic, factor int) [][]int32 {
	loads := model.Loads(p.topology, *topic)
	for i := range p.candidates {
		p.candidates[i].ofTopic = loads[p.candidates[i].ID].Replicas
	}

	lists := make([][]int32, len(topic.Partitions))
	for number, partition := range topic.Partitions {
		lists[number] = p.fill(partition.Replicas, factor)
	}
	return lists
}

func (p *placer) fill(existing []int32, factor int) []int32 {
	replicas := make([]int32, 0, factor)
	racks := make([]string, 0, 8)
	for _, id := range existing {
		broker, _ := p.topology.Broker(id)
		replicas = append(replicas, id)
		racks = append(racks, broker.Rack)
	}

	for len(replicas) < factor {
		chosen := p.choose(replicas, racks)
		chosen.ofTopic++
		chosen.ofAll++
		replicas = append(replicas, chosen.ID)
		racks = append(racks, chosen.Rack)
	}
	return replicas
}

// choose prefers the rack used least, then the broker with least of this topic, then of all.
func (p *placer) choose(replicas []int32, racks []string) *candidate {
	var best *candidate
	var bestInRack int
	for i := range p.candidates {
		c := &p.candidates[i]
		if slices.Contains(replicas, c.ID) {
			continue
		}
		inRack := countRack(racks, c.Rack)
		if best == nil || cmp.Or(inRack-bestInRack, c.ofTopic-best.ofTopic, c.ofAll-best.ofAll) < 0 {
			best = c
			bestInRack = inRack
		}
	}
	return best
}

func countRack(racks []string, rack string) int {
	count := 0
	for _, other := range racks {
		if other == rack {
			count++
		}
	}
	return count
}
