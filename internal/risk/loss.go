// Package risk predicts what losing brokers would break, and plans the repair.
package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Impact is what a loss would newly cause. What is broken already is left out.
type Impact struct {
	Topics []TopicImpact
	// HaltedGroups could not commit, or could not read one of their partitions.
	HaltedGroups []string
	// Each is set if missing settings or groups could hide more of that harm.
	OfflineUnknown, UnwritableUnknown, GroupsUnknown bool
}

// TopicImpact lists the partitions of one topic that a loss would hit.
type TopicImpact struct {
	Topic   string  `json:"topic"`
	Offline []int32 `json:"offline,omitempty"`
	// Unwritable partitions keep a leader but refuse acks=all.
	Unwritable []int32 `json:"unwritable,omitempty"`
	// Unclean partitions get a leader that may lack acknowledged records.
	Unclean []int32 `json:"unclean_election,omitempty"`
}

// Partitions counts the partitions that would be hit.
func (i *Impact) Partitions() (offline, unwritable, unclean int) {
	for _, topic := range i.Topics {
		offline, unwritable, unclean = offline+len(topic.Offline), unwritable+len(topic.Unwritable), unclean+len(topic.Unclean)
	}
	return offline, unwritable, unclean
}

// Unknown reports whether there could be more harm than is listed.
func (i *Impact) Unknown() bool { return i.OfflineUnknown || i.UnwritableUnknown || i.GroupsUnknown }

// Without predicts the loss of all these brokers together.
func Without(state cluster.State, brokers []int32) *Impact {
	impact := &Impact{}
	domains := map[int32]*Impact{}
	for _, id := range brokers {
		domains[id] = impact
	}
	predict(state, domains)
	return impact
}

// EachBroker predicts the loss of every live broker, one at a time.
func EachBroker(state cluster.State) map[int32]*Impact {
	domains := map[int32]*Impact{}
	for _, broker := range state.Topology.LiveBrokers() {
		domains[broker.ID] = &Impact{}
	}
	predict(state, domains)
	return domains
}

// EachRack predicts the loss of every rack with a live broker, one at a time.
func EachRack(state cluster.State) map[string]*Impact {
	racks, domains := map[string]*Impact{}, map[int32]*Impact{}
	for _, broker := range state.Topology.LiveBrokers() {
		if broker.Rack != "" {
			if racks[broker.Rack] == nil {
				racks[broker.Rack] = &Impact{}
			}
			domains[broker.ID] = racks[broker.Rack]
		}
	}
	predict(state, domains)
	return racks
}

// prediction judges many losses in one pass. Brokers that share an Impact are
// lost together, and a partition concerns only the losses in its own ISR.
type prediction struct {
	cluster.State
	domains map[int32]*Impact
	// fatal holds the one loss, if any, that takes each partition offline, or alreadyOffline.
	fatal map[string][]*Impact
	// silencing holds the losses that stop each offsets partition from taking commits.
	silencing map[*cluster.Partition][]*Impact
}

var alreadyOffline = &Impact{}

func predict(state cluster.State, domains map[int32]*Impact) {
	if len(domains) == 0 {
		return
	}
	p := prediction{state, domains, map[string][]*Impact{}, map[*cluster.Partition][]*Impact{}}
	for i := range state.Topology.Topics {
		topic := &state.Topology.Topics[i]
		for number := range int32(len(topic.Partitions)) {
			if topic.Partitions[number].Offline() {
				p.markFatal(topic, number, alreadyOffline)
			}
		}
		if !topic.Probe() {
			p.judgeTopic(topic)
		}
	}
	_, configKnown := state.Configs.Topic(cluster.OffsetsTopic)
	groupsKnown := state.Offsets != nil && state.Offsets.GroupsComplete && (configKnown || len(state.Offsets.Groups) == 0)
	for _, impact := range domains {
		if state.Hidden.Topics || state.InternalTopicsHidden() {
			impact.OfflineUnknown, impact.UnwritableUnknown = true, true
		}
		impact.GroupsUnknown = !groupsKnown || impact.OfflineUnknown || state.Hidden.Groups
	}
	if state.Offsets != nil && len(p.fatal)+len(p.silencing) > 0 {
		for i := range state.Offsets.Groups {
			p.judgeGroup(&state.Offsets.Groups[i])
		}
	}
}

func (p *prediction) judgeTopic(topic *cluster.Topic) {
	var members []*Impact
	config, configKnown := p.Configs.Topic(topic.Name)
	for number := range int32(len(topic.Partitions)) {
		partition := &topic.Partitions[number]
		members = members[:0]
		for _, id := range partition.ISR {
			members = append(members, p.domains[id])
		}
		for i, loss := range members {
			if loss == nil || slices.Contains(members[:i], loss) {
				continue
			}
			survivors := len(members) - count(members, loss)
			if survivors == 0 && p.hasStandby(partition, loss) {
				if !configKnown {
					loss.OfflineUnknown, loss.UnwritableUnknown = true, true
				}
				if config.UncleanElection {
					hit := loss.topic(topic.Name)
					hit.Unclean, survivors = append(hit.Unclean, number), 1
				}
			}
			minISR := p.Topology.MinISR(partition, config)
			switch {
			case survivors == 0:
				hit := loss.topic(topic.Name)
				hit.Offline = append(hit.Offline, number)
				p.markFatal(topic, number, loss)
			case survivors < minISR && len(partition.ISR) >= minISR:
				hit := loss.topic(topic.Name)
				hit.Unwritable = append(hit.Unwritable, number)
			default:
				loss.UnwritableUnknown = loss.UnwritableUnknown || !configKnown
				continue
			}
			if topic.Name == cluster.OffsetsTopic {
				p.silencing[partition] = append(p.silencing[partition], loss)
			}
		}
	}
}

func (p *prediction) markFatal(topic *cluster.Topic, number int32, loss *Impact) {
	fatal := p.fatal[topic.Name]
	if fatal == nil {
		fatal = make([]*Impact, len(topic.Partitions))
		p.fatal[topic.Name] = fatal
	}
	fatal[number] = loss
}

// hasStandby reports whether an unclean election would have a replica to pick.
func (p *prediction) hasStandby(partition *cluster.Partition, loss *Impact) bool {
	return slices.ContainsFunc(partition.Replicas, func(id int32) bool {
		if p.domains[id] == loss || partition.ReplicaOffline(id) {
			return false
		}
		broker, _ := p.Topology.Broker(id)
		return broker.Up
	})
}

func (p *prediction) judgeGroup(group *cluster.Group) {
	if available, known := p.CoordinatorAvailable(group); known && !available || group.Probe() {
		return
	}
	var room [8]*Impact
	halting := append(room[:0], p.silencing[p.Topology.OffsetsPartition(group.Name)]...)
	var topic string
	var fatal []*Impact
	for read := range group.Reads {
		if topic != read.Topic {
			topic, fatal = read.Topic, p.fatal[read.Topic]
		}
		if read.Partition < 0 || int(read.Partition) >= len(fatal) {
			continue
		}
		if loss := fatal[read.Partition]; loss == alreadyOffline {
			return
		} else if loss != nil && !slices.Contains(halting, loss) {
			halting = append(halting, loss)
		}
	}
	for _, loss := range halting {
		loss.HaltedGroups = append(loss.HaltedGroups, group.Name)
	}
}

// topic returns the entry for the topic being judged, which is always the last.
func (i *Impact) topic(name string) *TopicImpact {
	if len(i.Topics) == 0 || i.Topics[len(i.Topics)-1].Topic != name {
		i.Topics = append(i.Topics, TopicImpact{Topic: name})
	}
	return &i.Topics[len(i.Topics)-1]
}

func count[T comparable](items []T, wanted T) (n int) {
	for _, item := range items {
		if item == wanted {
			n++
		}
	}
	return n
}
