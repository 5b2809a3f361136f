package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/text"
)

const (
	lossesShown = 8
	namesShown  = 4
)

// Loss is what losing one broker or rack would break.
type Loss struct {
	Kind         string `json:"kind"`
	Name         string `json:"name"`
	Offline      Count  `json:"offline_partitions"`
	Unwritable   Count  `json:"unwritable_partitions"`
	HaltedGroups Count  `json:"halted_groups"`
	// NoFailover is set if no quorum would be left to elect leaders.
	NoFailover bool     `json:"no_failover"`
	SomeTopics []string `json:"some_topics"`
	SomeGroups []string `json:"some_groups"`
	MoreTopics int      `json:"more_topics"`
	MoreGroups int      `json:"more_groups"`

	// These count the certain harm, also where the total is unknown.
	groupsHit     int
	partitionsHit int
}

// harmfulLosses returns those that would or might do harm, worst first.
func harmfulLosses(all risk.Losses) []Loss {
	losses := []Loss{}
	add := func(kind, name string, impact *risk.Impact) {
		if impact.Harmful() || impact.Incomplete() {
			losses = append(losses, newLoss(kind, name, impact))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(all.Brokers)) {
		add("broker", strconv.Itoa(int(id)), all.Brokers[id])
	}
	// Racks of one broker each would repeat the brokers.
	if len(all.Racks) < len(all.Brokers) {
		for _, rack := range slices.Sorted(maps.Keys(all.Racks)) {
			add("rack", rack, all.Racks[rack])
		}
	}

	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(b.groupsHit, a.groupsHit), cmp.Compare(b.partitionsHit, a.partitionsHit))
	})
	return losses
}

func newLoss(kind, name string, impact *risk.Impact) Loss {
	loss := Loss{
		Kind:         kind,
		Name:         name,
		Offline:      toCount(impact.OfflinePartitions()),
		Unwritable:   toCount(impact.UnwritablePartitions()),
		HaltedGroups: toCount(impact.HaltedGroupCount()),
		NoFailover:   impact.NoFailover,
		SomeTopics:   []string{},
		SomeGroups:   []string{},
		MoreTopics:   max(0, len(impact.Topics)-namesShown),
		MoreGroups:   max(0, len(impact.HaltedGroups)-namesShown),
		groupsHit:    len(impact.HaltedGroups),
	}
	for i, topic := range impact.Topics {
		loss.partitionsHit += len(topic.Offline) + len(topic.Unwritable)
		if i < namesShown {
			loss.SomeTopics = append(loss.SomeTopics, text.Label(topic.Topic))
		}
	}
	for _, group := range impact.HaltedGroups[:min(len(impact.HaltedGroups), namesShown)] {
		loss.SomeGroups = append(loss.SomeGroups, text.Label(group))
	}
	return loss
}
