package collector

import (
	"iter"
	"sync"

	dto "github.com/prometheus/client_model/go"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/risk"
)

// View is one consistent reading of all metrics.
type View struct {
	Model    *model.Model
	Selected *Selection

	options  Options
	heldLive heldMetrics
	gathered func() ([]*dto.MetricFamily, error)
}

// Selection is what the options leave of one inventory.
type Selection struct {
	// Topics holds those that pass the filter, and the internal ones whether they do or not.
	Topics []*model.Topic
	Groups []*model.Group
	// Losses is unknown without replication checks. Filters do not apply to it.
	Losses maybe.Of[risk.Losses]

	held heldMetrics
	// positions holds those of all Groups in one list, as two dozen metrics walk them.
	positions []groupPosition
	// groupsWithTerms holds those of Groups that the policy says anything of.
	groupsWithTerms []*model.Group
	misses          []missedObjective
	// rejected holds the topics that have no series for partitions or groups.
	rejected      map[*model.Topic]bool
	idleGroups    func() []idleGroup
	groupsByLabel func() map[string]*model.Group
	ownersHit     func() map[string][]string
}

type groupPosition struct {
	groupLabel string
	*model.Position
}

func newSelection(inventory *model.Inventory, options Options) *Selection {
	return selectGroupsOf(anyOwner, inventory, options)
}

func selectGroupsOf(owner string, inventory *model.Inventory, options Options) *Selection {
	s := &Selection{
		Topics:    make([]*model.Topic, 0, len(inventory.Topics)),
		Groups:    make([]*model.Group, 0, len(inventory.Groups)),
		positions: make([]groupPosition, 0, len(inventory.Groups)),
		rejected:  map[*model.Topic]bool{},
	}
	s.idleGroups = sync.OnceValue(s.findIdleGroups)
	s.groupsByLabel = sync.OnceValue(s.indexGroups)
	s.ownersHit = sync.OnceValue(s.findOwnersHit)
	if options.ReplicationChecks && inventory.Connected() {
		s.Losses = maybe.Known(risk.EachLoss(inventory))
	}

	for i := range inventory.Topics {
		topic := &inventory.Topics[i]
		passes := options.Topics.allows(topic.Name) && !topic.Probe()
		if !passes {
			s.rejected[topic] = true
		}
		if passes || topic.Internal() {
			s.Topics = append(s.Topics, topic)
		}
	}
	for i := range inventory.Groups {
		group := &inventory.Groups[i]
		if !options.Groups.allows(group.Name) || group.Probe() {
			continue
		}
		if owner != anyOwner && group.Terms.Owner != owner {
			continue
		}
		s.Groups = append(s.Groups, group)
		if group.Terms != (model.Terms{}) {
			s.groupsWithTerms = append(s.groupsWithTerms, group)
		}
		for position := range s.Positions(group) {
			s.positions = append(s.positions, groupPosition{groupLabel: group.Label, Position: position})
		}
	}
	return s
}

// Positions yields a group's position in each topic that passes the filter.
func (s *Selection) Positions(group *model.Group) iter.Seq[*model.Position] {
	return func(yield func(*model.Position) bool) {
		for i := range group.Positions.Value {
			position := &group.Positions.Value[i]
			if !s.rejected[position.Topic] && !yield(position) {
				return
			}
		}
	}
}

// count returns how many of a group's selected positions pass a test.
func (s *Selection) count(group *model.Group, test func(*model.Position) bool) int {
	count := 0
	for position := range s.Positions(group) {
		if test(position) {
			count++
		}
	}
	return count
}
