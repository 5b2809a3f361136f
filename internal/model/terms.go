package model

import "example.com/kafka-lookout/internal/policy"

// addTerms asks the policy only about the names that are new, as it may have thousands of patterns.
func (inv *Inventory) addTerms(previous *Inventory) {
	if inv.Policy == nil {
		return
	}
	if previous.Policy != inv.Policy {
		previous = &Inventory{}
	}

	for i := range inv.Topics {
		topic := &inv.Topics[i]
		if earlier := previous.Topic(topic.Name); earlier != nil {
			topic.Terms = earlier.Terms
		} else {
			topic.Terms = inv.Policy.Topic(topic.Name)
		}
	}

	earlier := previous.Groups
	for i := range inv.Groups {
		group := &inv.Groups[i]
		for len(earlier) > 0 && earlier[0].Name < group.Name {
			earlier = earlier[1:]
		}
		if len(earlier) > 0 && earlier[0].Name == group.Name {
			group.Terms = earlier[0].Terms
		} else {
			group.Terms = inv.Policy.Group(group.Name)
		}
	}

	for i := range inv.LostOffsets {
		if lost := &inv.LostOffsets[i]; inv.Group(lost.Group) == nil {
			lost.OwnerIfGone = inv.Policy.Group(lost.Group).Owner
		}
	}
}

// Terms is what the policy says of a group or a topic.
type Terms = policy.Terms

// Ignored reports whether the policy drops the alerts of the group, or of the topic.
func (p *Position) Ignored() bool { return p.group.Terms.Ignore || p.Topic.Terms.Ignore }

// Owner is that of the group. It inherits none from the topic.
func (p *Position) Owner() string { return p.group.Terms.Owner }
