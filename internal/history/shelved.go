package history

import (
	"slices"
	"strings"
)

// shelve returns the positions that were dropped only because the metadata lacks their topics. A broker
// that has just started may leave a topic out, and ours may be the only copy of these commits.
func (s *offsetsStep) shelve(before, kept []Position) []Position {
	var shelved []Position
	for i := range before {
		key := before[i].Topic
		topic := s.topology.Topic(key.Name)
		isRecreated := topic != nil && topic.Key() != key
		if _, isKept := slices.BinarySearchFunc(kept, key.Name, comparePosition); !isKept && !isRecreated {
			shelved = append(shelved, before[i])
		}
	}
	return shelved
}

// allPositions includes the shelved ones, and is sorted by topic.
func (g *Group) allPositions() []Position {
	if len(g.Shelved) == 0 {
		return g.Positions
	}
	all := slices.Concat(g.Positions, g.Shelved)
	slices.SortFunc(all, func(a, b Position) int { return comparePosition(a, b.Topic.Name) })
	return all
}

func comparePosition(position Position, topic string) int {
	return strings.Compare(position.Topic.Name, topic)
}
