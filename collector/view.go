package collector

import (
	"slices"

	dto "github.com/prometheus/client_model/go"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
)

// View is one consistent reading of all metrics.
type View struct {
	*cluster.Snapshot
	*Rollups
	Options  Options
	gathered func() ([]*dto.MetricFamily, error)
}

// Rollups is what is derived from one state.
type Rollups struct {
	state cluster.State
	// Topics holds those that pass the filter, and the internal ones.
	Topics []TopicRollup
	// Groups holds those that pass the filter.
	Groups     []GroupRollup
	Loads      map[int32]*cluster.BrokerLoad
	BrokerLoss map[int32]*risk.Impact
	RackLoss   map[string]*risk.Impact
}

// TopicRollup is a topic with its health.
type TopicRollup struct {
	*cluster.Topic
	cluster.TopicHealth
	Label  string
	config cluster.TopicConfig
	logs   cluster.LogReader
	// selected is false for an internal topic that the filter rejects.
	selected bool
}

// GroupRollup is a group with its position in each selected topic.
type GroupRollup struct {
	*cluster.Group
	Label     string
	Positions []Position
	// Available says whether it can commit, if AvailabilityKnown.
	Available, AvailabilityKnown bool
}

// Position is where a group stands in one topic.
type Position struct {
	*cluster.TopicCommits
	topic    *TopicRollup
	Lag      int64
	LagKnown bool
	// Stalled and Blocked count partitions.
	Stalled, Blocked int
}

func newRollups(state cluster.State, options Options) *Rollups {
	r := &Rollups{state: state}
	if state.Topology == nil {
		return r
	}
	r.Loads = state.Topology.Load(state.Topology.Topics...)
	if options.ReplicationChecks {
		r.BrokerLoss, r.RackLoss = risk.EachBroker(state), risk.EachRack(state)
	}
	r.Topics = make([]TopicRollup, 0, len(state.Topology.Topics))
	selected := make(map[string]*TopicRollup, len(state.Topology.Topics))
	for i := range state.Topology.Topics {
		topic := &state.Topology.Topics[i]
		if allowed := options.Topics.allows(topic.Name) && !topic.Probe(); allowed || topic.Internal() {
			config, _ := state.Configs.Topic(topic.Name)
			r.Topics = append(r.Topics, TopicRollup{topic, state.Health(topic), cluster.Label(topic.Name), config, state.Logs(topic), allowed})
			if allowed {
				selected[topic.Name] = &r.Topics[len(r.Topics)-1]
			}
		}
	}
	if state.Offsets != nil {
		r.Groups = make([]GroupRollup, 0, len(state.Offsets.Groups))
		for i := range state.Offsets.Groups {
			if group := &state.Offsets.Groups[i]; options.Groups.allows(group.Name) && !group.Probe() {
				r.Groups = append(r.Groups, newGroupRollup(state, group, selected))
			}
		}
	}
	return r
}

func newGroupRollup(state cluster.State, group *cluster.Group, topics map[string]*TopicRollup) GroupRollup {
	rollup := GroupRollup{Group: group, Label: cluster.Label(group.Name)}
	rollup.Available, rollup.AvailabilityKnown = state.CoordinatorAvailable(group)
	commits := state.Commits(group)
	rollup.Positions = slices.Grow(rollup.Positions, len(commits))
	for i := range commits {
		if topic := topics[commits[i].Topic]; topic != nil {
			position := Position{TopicCommits: &commits[i], topic: topic}
			position.Lag, position.LagKnown = topic.logs.LagSum(&commits[i])
			position.Stalled, position.Blocked = state.Standstill(topic.logs, &commits[i])
			rollup.Positions = append(rollup.Positions, position)
		}
	}
	return rollup
}
