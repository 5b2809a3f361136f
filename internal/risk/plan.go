package risk

import (
	"errors"
	"fmt"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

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
	Topic              string
	Now, During, After int
}

// NewPlan plans for the named topics, or the internal ones. A replication
// factor of 0 means 3, or the number of brokers if that is lower.
func NewPlan(state cluster.State, names []string, replicationFactor int) (*Plan, error) {
	topology := state.Topology
	if replicationFactor == 0 {
		replicationFactor = min(3, len(topology.Brokers))
	}
	topics, err := selectTopics(topology, names)
	if err != nil {
		return nil, err
	}
	for _, topic := range topics {
		if err := checkMovable(state, topic); err != nil {
			return nil, err
		}
	}
	if live := len(topology.LiveBrokers()); replicationFactor > live {
		return nil, fmt.Errorf("%d replicas need as many live brokers, and there are %d", replicationFactor, live)
	}

	plan := &Plan{ReplicationFactor: replicationFactor}
	placer := newPlacer(topology)
	for _, topic := range topics {
		lists := placer.place(topic, replicationFactor)
		balanceLeaders(lists)
		plan.add(state, topic, lists)
	}
	return plan, nil
}

func (p *Plan) add(state cluster.State, topic *cluster.Topic, lists [][]int32) {
	config, _ := state.Configs.Topic(topic.Name)
	change := MinISRChange{Topic: topic.Name, Now: config.MinISR, During: config.MinISR, After: config.MinISR}
	grows := false
	for i, replicas := range lists {
		old := topic.Partitions[i]
		if !slices.Equal(replicas, old.Replicas) {
			p.Moves = append(p.Moves, Move{topic.Name, int32(i), replicas})
		}
		if added := len(replicas) - len(old.Replicas); added > 0 {
			grows, p.NewReplicas = true, p.NewReplicas+added
			change.During = min(change.During, len(old.ISR))
		}
	}
	if grows && topic.Internal() {
		// A coordinator must survive one loss, and should not acknowledge a single copy.
		change.After = max(1, min(max(config.MinISR, 2), p.ReplicationFactor-1))
	}
	if change.During != change.Now || change.After != change.Now {
		p.MinISR = append(p.MinISR, change)
	}
}

func selectTopics(topology *cluster.Topology, names []string) (topics []*cluster.Topic, err error) {
	wanted := slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		wanted = cluster.InternalTopics()
	}
	for _, name := range wanted {
		if topic := topology.Topic(name); topic != nil {
			topics = append(topics, topic)
		} else if len(names) > 0 {
			return nil, fmt.Errorf("topic %q does not exist, or we lack Describe on it", name)
		}
	}
	if len(topics) == 0 {
		return nil, errors.New("no internal topic is in sight: either none has been created yet, or we lack Describe on them")
	}
	return topics, nil
}

func checkMovable(state cluster.State, topic *cluster.Topic) error {
	for number, partition := range topic.Partitions {
		dead := slices.IndexFunc(partition.Replicas, func(id int32) bool {
			broker, _ := state.Topology.Broker(id)
			return !broker.Up || partition.ReplicaOffline(id)
		})
		var reason string
		switch {
		case partition.Offline():
			reason = fmt.Sprintf("is offline, so there is nothing to copy from: first bring back one of the brokers %v", partition.Replicas)
		case partition.Moving():
			reason = "is being moved: wait for that reassignment, or cancel it"
		case dead >= 0:
			reason = fmt.Sprintf("has a dead replica on broker %d: bring that back first", partition.Replicas[dead])
		case state.Topology.MovesUnknown && partition.UnderReplicated():
			reason = "is under-replicated, and the controller does not say whether it is being moved"
		default:
			continue
		}
		return fmt.Errorf("partition %d of %q %s", number, topic.Name, reason)
	}
	if _, known := state.Configs.Topic(topic.Name); !known {
		return fmt.Errorf("min.insync.replicas of %q could not be read, and adding replicas can stop its writes: grant DescribeConfigs on it", topic.Name)
	}
	return nil
}
