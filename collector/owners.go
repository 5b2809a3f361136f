package collector

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

const anyOwner = ""

// OfOwner returns the view of a single poll with only the owner's groups.
func (v *View) OfOwner(owner string) *View {
	narrowed := *v
	narrowed.Selected = selectGroupsOf(owner, v.Model.Inventory, v.options)
	narrowed.Selected.findMisses(nil)
	return &narrowed
}

// OwnersHit returns, sorted, whom the outage of a topic concerns: its owner, and those of the groups that it holds up.
func (s *Selection) OwnersHit(topicLabel string) []string { return s.ownersHit()[topicLabel] }

func (s *Selection) findOwnersHit() map[string][]string {
	owners := map[string][]string{}
	add := func(topic, owner string) {
		if i, found := slices.BinarySearch(owners[topic], owner); !found && owner != "" {
			owners[topic] = slices.Insert(owners[topic], i, owner)
		}
	}

	hasOutage := false
	for _, topic := range s.Topics {
		if topic.HasOutage() {
			hasOutage = true
			add(topic.Label, topic.Terms.Owner)
		}
	}
	if !hasOutage {
		return owners
	}

	for _, group := range s.groupsWithTerms {
		if group.Terms.Ignore {
			continue
		}
		if group.Halted() {
			add(cluster.OffsetsTopic, group.Terms.Owner)
		}
		for position := range s.Positions(group) {
			if position.Topic.HasOutage() && (position.Use != model.Idle || group.Use() == model.Idle) {
				add(position.Topic.Label, group.Terms.Owner)
			}
		}
	}
	return owners
}
