// Package plan works out which replicas to add, and the safe order of steps to add them.
package plan

import (
	"errors"
	"fmt"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

const defaultReplicationFactor = 3

// Plan raises the replication of some topics. It never removes a replica.
type Plan struct {
	ReplicationFactor int
	// Moves holds the partitions whose replica list changes.
	Moves []Move
	// NewReplicas is how many copies of a partition must be made.
	NewReplicas int
	MinISR      []MinISRChange
}

// Move is one entry of the file that kafka-reassign-partitions takes.
type Move struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Replicas  []int32 `json:"replicas"`
}

// MinISRChange says what min.insync.replicas must be while a topic is copied,
// and afterwards. Adding a replica raises the effective minimum at once, so
// writes would fail until the copy is done.
type MinISRChange struct {
	Topic  string
	Now    int
	During int
	After  int
}

// New plans for the named topics, or the internal ones, of a connected model. A
// replication factor of 0 means 3, or the number of brokers if that is lower.
func New(m *model.Model, names []string, replicationFactor int) (*Plan, error) {
	if silent := m.SilentBrokers(); len(silent) > 0 {
		return nil, errors.New(silent[0])
	}
	topics, err := selectTopics(m, names)
	if err != nil {
		return nil, err
	}
	for _, topic := range topics {
		if err := checkMovable(m.Topology, topic); err != nil {
			return nil, err
		}
	}

	if replicationFactor == 0 {
		replicationFactor = min(defaultReplicationFactor, len(m.Brokers))
	}
	if live := len(m.Topology.LiveBrokers()); replicationFactor > live {
		return nil, fmt.Errorf("%d replicas need as many live brokers, and there are %d", replicationFactor, live)
	}

	plan := &Plan{ReplicationFactor: replicationFactor}
	placer := newPlacer(m)
	for _, topic := range topics {
		lists := placer.place(topic.Topic, replicationFactor)
		balanceLeaders(lists)
		plan.add(topic, lists)
	}
	return plan, nil
}

// add takes the new replica list of each of the topic's partitions.
func (p *Plan) add(topic *model.Topic, lists [][]int32) {
	minISR := topic.Config.Value.MinISR
	change := MinISRChange{Topic: topic.Name, Now: minISR, During: minISR, After: minISR}

	newReplicas := 0
	for i, replicas := range lists {
		old := topic.Partitions[i]
		if !slices.Equal(replicas, old.Replicas) {
			p.Moves = append(p.Moves, Move{Topic: topic.Name, Partition: int32(i), Replicas: replicas})
		}
		if len(replicas) > len(old.Replicas) {
			newReplicas += len(replicas) - len(old.Replicas)
			change.During = min(change.During, len(old.ISR))
		}
	}
	p.NewReplicas += newReplicas

	if newReplicas > 0 && topic.Internal() {
		// A coordinator should not acknowledge a single copy, but must survive one loss.
		wanted := max(minISR, 2)
		allowed := max(p.ReplicationFactor-1, 1)
		change.After = min(wanted, allowed)
	}
	if change.During != change.Now || change.After != change.Now {
		p.MinISR = append(p.MinISR, change)
	}
}

func selectTopics(m *model.Model, names []string) ([]*model.Topic, error) {
	if len(names) == 0 {
		return internalTopics(m)
	}
	var topics []*model.Topic
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		topic, err := m.RequireTopic(name)
		if err != nil {
			return nil, err
		}
		topics = append(topics, topic)
	}
	return topics, nil
}

func internalTopics(m *model.Model) ([]*model.Topic, error) {
	var topics []*model.Topic
	for _, name := range cluster.InternalTopics() {
		if topic := m.Topic(name); topic != nil {
			topics = append(topics, topic)
		}
	}
	if len(topics) == 0 {
		return nil, errors.New("no internal topic is visible: none has been created yet, or we lack Describe on them")
	}
	return topics, nil
}
