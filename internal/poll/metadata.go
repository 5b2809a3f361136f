package poll

import (
	"context"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// Only the controller knows of reassignments, and ISR news must not wait for a dead one.
const reassignmentsTimeout = time.Second

func (p *Poller) pollMetadata(ctx context.Context) error {
	known, outdated := p.recall()
	before := known.Topology
	address, metadata, err := p.readMetadata(ctx, before)
	if err != nil {
		return err
	}
	now := metadata.Topology
	replaced := before != nil && before.ClusterID != now.ClusterID
	if replaced {
		before, p.churn = nil, churnTracker{}
	}
	rememberDownBrokers(now, before)
	p.markReassignments(ctx, address, metadata, before)
	if now.Equal(before) {
		now = before
	}
	if before != nil && p.comparable(address, now) {
		p.churn.compare(before, now, time.Now())
	}
	if p.informant = address; address == p.shunned {
		p.shunned = ""
	}

	churns := p.churn.report(now.Brokers, time.Now())
	p.publish(p.metadata, func(state *cluster.State) {
		for _, slow := range []*source{p.configs, p.rights, p.brokerConfigs} {
			if err := slow.status.Err; err != nil && !kafka.Denied(err) {
				slow.wake() // Its own next turn is a long way off.
			}
		}
		if replaced {
			*state, p.knownQuorum, p.knownBrokerConfigs = cluster.State{}, nil, nil
		}
		state.Topology, p.churns = now, churns
	})
	if now != before || outdated != nil {
		p.follow(now, before, outdated != nil || replaced)
	}
	return nil
}

// readMetadata turns to another broker if one answers a ping and then fails.
func (p *Poller) readMetadata(ctx context.Context, known *cluster.Topology) (address string, metadata kafka.Metadata, err error) {
	for range 2 {
		if address, err = p.findInformant(ctx, known); err != nil {
			break
		}
		if metadata, err = p.metadata.pool.Metadata(ctx, address, known); err == nil {
			break
		}
		if p.shunned = address; ctx.Err() != nil {
			break
		}
	}
	return address, metadata, err
}

// comparable reports whether a difference from the last reply is news. Brokers
// learn at different times, so two of them can disagree with nothing changing.
// The last informant's own death is the exception.
func (p *Poller) comparable(address string, now *cluster.Topology) bool {
	return address == p.informant ||
		slices.ContainsFunc(now.Brokers, func(b cluster.Broker) bool { return b.Address == p.informant && !b.Up })
}

// follow brings the other sources up to date with a changed topology.
func (p *Poller) follow(now, before *cluster.Topology, afterGap bool) {
	if before == nil || !slices.Equal(now.Brokers, before.Brokers) {
		for _, s := range p.sources() {
			s.pool.Retain(func(address string) bool {
				return now.HasAddress(address) || slices.Contains(p.options.Bootstrap, address)
			})
		}
		p.reach.retain(now.HasAddress)
		p.brokers.wake()
	}
	p.configs.wake()
	if afterGap {
		// Pings that failed in the gap would otherwise veto the first polls after it.
		p.reach.retain(func(string) bool { return false })
		for _, s := range p.sources() {
			if s != p.metadata {
				s.wake()
			}
		}
	}
}

// rememberDownBrokers keeps the address and rack, which Kafka stops giving.
func rememberDownBrokers(now, before *cluster.Topology) {
	for i, broker := range now.Brokers {
		if !broker.Up && before != nil {
			old, _ := before.Broker(broker.ID)
			now.Brokers[i].Address, now.Brokers[i].Rack = old.Address, old.Rack
		}
	}
}

// markReassignments tells a replica being added from one that fell behind, which
// look alike in metadata. A healthy cluster needs no request for it.
func (p *Poller) markReassignments(ctx context.Context, address string, metadata kafka.Metadata, before *cluster.Topology) {
	short := map[string][]int32{}
	for _, topic := range metadata.Topics {
		for number, partition := range topic.Partitions {
			if len(partition.ISR) < len(partition.Replicas) {
				short[topic.Name] = append(short[topic.Name], int32(number))
			}
		}
	}
	if len(short) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reassignmentsTimeout)
	defer cancel()
	controller, _ := metadata.Broker(metadata.Controller)
	moves, err := p.metadata.pool.Reassignments(ctx, address, controller.Address, short)
	metadata.MovesUnknown = err != nil

	for topic, numbers := range short {
		for _, number := range numbers {
			partition := metadata.Partition(topic, number)
			adding, moving := moves[cluster.TopicPartition{Topic: topic, Partition: number}]
			if err != nil {
				adding, moving = lastKnownMove(before, topic, number, partition.Replicas)
			}
			if moving {
				if partition.Fault == nil {
					partition.Fault = &cluster.ReplicaFault{}
				}
				// The controller may be ahead of this broker.
				partition.Fault.Adding = slices.DeleteFunc(slices.Clone(adding), func(id int32) bool { return !slices.Contains(partition.Replicas, id) })
				partition.Fault.Moving = true
			}
		}
	}
}

func lastKnownMove(before *cluster.Topology, topic string, number int32, replicas []int32) (adding []int32, moving bool) {
	if before != nil {
		if old := before.Partition(topic, number); old != nil && old.Moving() && slices.Equal(old.Replicas, replicas) {
			return old.Fault.Adding, true
		}
	}
	return nil, false
}
