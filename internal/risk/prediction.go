package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

// prediction judges many losses in one pass. Brokers that share an Impact are
// lost together, and a partition concerns only the losses in its own ISR.
type prediction struct {
	inventory *model.Inventory
	// lossOf gives the loss that a broker is part of, or nil.
	lossOf map[int32]*Impact
	// takesOffline holds, by topic and partition, the one loss that takes it offline, or alreadyOffline.
	takesOffline map[string][]*Impact
	// blocksCommits holds the losses that stop each offsets partition from taking commits.
	blocksCommits map[*cluster.Partition][]*Impact
}

var alreadyOffline = &Impact{}

func predict(inventory *model.Inventory, lossOf map[int32]*Impact) {
	if len(lossOf) == 0 {
		return
	}
	p := prediction{
		inventory:     inventory,
		lossOf:        lossOf,
		takesOffline:  map[string][]*Impact{},
		blocksCommits: map[*cluster.Partition][]*Impact{},
	}
	for i := range inventory.Topics {
		p.judgeTopic(&inventory.Topics[i])
	}
	p.noteWhatIsHidden()

	if len(p.takesOffline) == 0 && len(p.blocksCommits) == 0 {
		return
	}
	for i := range inventory.Groups {
		p.judgeGroup(&inventory.Groups[i])
	}
}

func (p *prediction) judgeTopic(topic *model.Topic) {
	// losses has an entry for each in-sync replica.
	var losses []*Impact
	for number := range int32(len(topic.Partitions)) {
		partition := &topic.Partitions[number]
		if partition.Offline() {
			p.markOffline(topic, number, alreadyOffline)
		}
		if topic.Probe() {
			continue
		}

		losses = losses[:0]
		for _, id := range partition.ISR {
			losses = append(losses, p.lossOf[id])
		}
		for i, loss := range losses {
			if loss != nil && !slices.Contains(losses[:i], loss) {
				p.judgePartition(topic, number, loss, countOthers(losses, loss))
			}
		}
	}
}

func countOthers(losses []*Impact, loss *Impact) int {
	others := 0
	for _, other := range losses {
		if other != loss {
			others++
		}
	}
	return others
}

// judgePartition takes a loss that leaves so many of the partition's in-sync replicas.
func (p *prediction) judgePartition(topic *model.Topic, number int32, loss *Impact, survivors int) {
	partition := &topic.Partitions[number]
	config := topic.Config.Value

	if survivors == 0 && p.hasOutOfSyncSurvivor(partition, loss) {
		if !topic.Config.Known {
			loss.moreOffline = true
			loss.moreUnwritable = true
		}
		if config.UncleanElection {
			hit := loss.topic(topic.Name)
			hit.Unclean = append(hit.Unclean, number)
			survivors = 1
		}
	}

	minISR := p.inventory.Topology.MinISR(partition, config)
	switch {
	case survivors == 0:
		hit := loss.topic(topic.Name)
		hit.Offline = append(hit.Offline, number)
		p.markOffline(topic, number, loss)
	case !topic.Config.Known:
		loss.moreUnwritable = true
		return
	case survivors < minISR && len(partition.ISR) >= minISR:
		hit := loss.topic(topic.Name)
		hit.Unwritable = append(hit.Unwritable, number)
	default:
		return
	}

	if topic.Name == cluster.OffsetsTopic {
		p.blocksCommits[partition] = append(p.blocksCommits[partition], loss)
	}
}

func (p *prediction) markOffline(topic *model.Topic, number int32, loss *Impact) {
	if p.takesOffline[topic.Name] == nil {
		p.takesOffline[topic.Name] = make([]*Impact, len(topic.Partitions))
	}
	p.takesOffline[topic.Name][number] = loss
}

// hasOutOfSyncSurvivor reports whether an unclean election would have a replica to pick.
func (p *prediction) hasOutOfSyncSurvivor(partition *cluster.Partition, loss *Impact) bool {
	return slices.ContainsFunc(partition.Replicas, func(id int32) bool {
		if p.lossOf[id] == loss || partition.ReplicaOffline(id) {
			return false
		}
		broker, _ := p.inventory.Topology.Broker(id)
		return broker.Up
	})
}

func (p *prediction) noteWhatIsHidden() {
	inventory := p.inventory
	offsetsTopic := inventory.Topic(cluster.OffsetsTopic)
	canJudgeCoordinators := len(inventory.Groups) == 0 || offsetsTopic != nil && offsetsTopic.Config.Known
	seesAllGroups := inventory.AllGroupsRead && !inventory.ACLs.HideGroups

	for _, impact := range p.lossOf {
		if inventory.TopicsMayBeHidden() {
			impact.moreOffline = true
			impact.moreUnwritable = true
		}
		impact.moreHalted = impact.moreOffline || !canJudgeCoordinators || !seesAllGroups
	}
}

func (p *prediction) judgeGroup(group *model.Group) {
	if group.Halted() || group.Probe() {
		return
	}
	halting := make([]*Impact, 0, 8)
	halting = append(halting, p.blocksCommits[p.inventory.Topology.OffsetsPartition(group.Name)]...)

	for read := range group.Reads() {
		takesOffline := p.takesOffline[read.Topic]
		if read.Partition < 0 || int(read.Partition) >= len(takesOffline) {
			continue
		}
		loss := takesOffline[read.Partition]
		if loss == alreadyOffline {
			return
		}
		if loss != nil && !slices.Contains(halting, loss) {
			halting = append(halting, loss)
		}
	}

	for _, loss := range halting {
		loss.HaltedGroups = append(loss.HaltedGroups, group.Name)
	}
}
