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
	for _, loss := range lossOf {
		loss.NoFailover = !inventory.Failover.Survives(p.partOf(loss))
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

// partOf returns a test for the brokers of a loss.
func (p *prediction) partOf(loss *Impact) func(broker int32) bool {
	return func(broker int32) bool { return p.lossOf[broker] == loss }
}

func (p *prediction) judgeTopic(topic *model.Topic) {
	// losses has an entry for each in-sync replica.
	var losses []*Impact
	for number := range int32(len(topic.Partitions)) {
		partition := &topic.Partitions[number]
		if partition.Offline() || p.isSilent(partition.Leader) {
			p.markOffline(topic, number, alreadyOffline)
			continue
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
	if loss.NoFailover {
		p.judgeWithoutFailover(topic, number, loss)
		return
	}
	if survivors == 0 && p.electsOutsideISR(topic, number, loss) {
		survivors = 1
	}

	partition := &topic.Partitions[number]
	minISR := p.inventory.Topology.MinISR(partition, topic.Config.Value)
	switch {
	case survivors == 0:
		p.takeOffline(topic, number, loss)
	case !topic.Config.Known:
		loss.doubtWrites(topic)
	case survivors < minISR && len(partition.ISR) >= minISR:
		p.stopWrites(topic, number, loss)
	}
}

// judgeWithoutFailover takes a loss after which the leader and the ISR stay as they are.
// A leader that is left waits for every member of the ISR, whatever the min ISR.
func (p *prediction) judgeWithoutFailover(topic *model.Topic, number int32, loss *Impact) {
	partition := &topic.Partitions[number]
	switch {
	case p.lossOf[partition.Leader] == loss:
		p.takeOffline(topic, number, loss)
	case slices.ContainsFunc(partition.ISR, p.isSilent):
	case !topic.Config.Known:
		loss.doubtWrites(topic)
	case !p.inventory.Topology.RefusesWrites(partition, topic.Config):
		p.stopWrites(topic, number, loss)
	}
}

func (p *prediction) isSilent(broker int32) bool {
	return slices.Contains(p.inventory.Failover.Silent, broker)
}

func (p *prediction) takeOffline(topic *model.Topic, number int32, loss *Impact) {
	hit := loss.topic(topic)
	hit.Offline = append(hit.Offline, number)
	p.markOffline(topic, number, loss)
	p.markCommitsBlocked(topic, number, loss)
}

func (p *prediction) stopWrites(topic *model.Topic, number int32, loss *Impact) {
	hit := loss.topic(topic)
	hit.Unwritable = append(hit.Unwritable, number)
	p.markCommitsBlocked(topic, number, loss)
}

func (p *prediction) markCommitsBlocked(topic *model.Topic, number int32, loss *Impact) {
	if topic.Name == cluster.OffsetsTopic {
		partition := &topic.Partitions[number]
		p.blocksCommits[partition] = append(p.blocksCommits[partition], loss)
	}
}

func (p *prediction) markOffline(topic *model.Topic, number int32, loss *Impact) {
	if topic.Terms.Expendable {
		return // A group that reads it is halted only by what else it reads.
	}
	if p.takesOffline[topic.Name] == nil {
		p.takesOffline[topic.Name] = make([]*Impact, len(topic.Partitions))
	}
	p.takesOffline[topic.Name][number] = loss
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
	home := p.inventory.Topology.OffsetsPartition(group.Name)
	if home != nil && slices.ContainsFunc(home.ISR, p.isSilent) {
		return // It cannot commit as it is.
	}
	halting := make([]*Impact, 0, 8)
	halting = append(halting, p.blocksCommits[home]...)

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
