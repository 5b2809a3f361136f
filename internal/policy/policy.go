// Package policy reads the policy file, and says what it holds for a group or a topic.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// DefaultMaxLag holds where the file gives none.
const DefaultMaxLag = 10 * time.Minute

// Terms is what the policy says of one name. The zero Terms says nothing.
type Terms struct {
	Owner string
	// MaxLag is a group's own, rather than the default.
	MaxLag     time.Duration
	MaxSilence time.Duration
	Page       bool
	Ignore     bool
	Expendable bool
}

// Policy is one version of the file. It is never changed. A nil Policy says nothing.
type Policy struct {
	defaults Terms
	groups   []entry
	topics   []entry

	unused      []UnusedEntry
	namedGroups []Named
	namedTopics []Named
}

// entry is one item of a section.
type entry struct {
	pattern
	line  int
	terms Terms
	// sets tells a field that is false from one that is left to later entries.
	sets fields
}

// Group returns the terms of a group. It tries every entry, so keep the result.
func (p *Policy) Group(name string) Terms {
	if p == nil {
		return Terms{}
	}
	return resolve(p.groups, name, Terms{})
}

// Topic returns the terms of a topic. Every client depends on the internal ones, so they take only an owner.
func (p *Policy) Topic(name string) Terms {
	if p == nil {
		return Terms{}
	}
	terms := resolve(p.topics, name, Terms{MaxSilence: p.defaults.MaxSilence})
	if isInternal(name) {
		return Terms{Owner: terms.Owner}
	}
	return terms
}

func isInternal(topic string) bool { return slices.Contains(cluster.InternalTopics(), topic) }

// resolve takes each field from the first entry that matches and sets it.
func resolve(entries []entry, name string, terms Terms) Terms {
	var settled fields
	for i := range entries {
		entry := &entries[i]
		open := entry.sets &^ settled
		if open != 0 && entry.matches(name) {
			terms.take(open, entry.terms)
			settled |= open
		}
	}
	return terms
}

// DefaultMaxLag is for the groups without one of their own.
func (p *Policy) DefaultMaxLag() time.Duration {
	if p == nil {
		return DefaultMaxLag
	}
	return cmp.Or(p.defaults.MaxLag, DefaultMaxLag)
}

// SetsDefaultMaxLag reports whether the file gives every group an objective.
func (p *Policy) SetsDefaultMaxLag() bool { return p != nil && p.defaults.MaxLag > 0 }

// Named is a group or a topic that an entry names exactly.
type Named struct {
	Name  string
	Terms Terms
}

// NamedGroups returns them sorted. Do not change the result.
func (p *Policy) NamedGroups() []Named {
	if p == nil {
		return nil
	}
	return p.namedGroups
}

// NamedTopics returns them sorted, without the internal ones, which Kafka creates only once they are needed.
func (p *Policy) NamedTopics() []Named {
	if p == nil {
		return nil
	}
	return p.namedTopics
}

func namedIn(entries []entry, termsOf func(name string) Terms) []Named {
	var names []string
	for i := range entries {
		names = append(names, entries[i].exactNames...)
	}
	names = slices.DeleteFunc(names, isInternal)
	slices.Sort(names)

	var named []Named
	for _, name := range slices.Compact(names) {
		named = append(named, Named{Name: name, Terms: termsOf(name)})
	}
	return named
}

// Owners returns all that the file names, sorted.
func (p *Policy) Owners() []string {
	if p == nil {
		return nil
	}
	var owners []string
	for _, entry := range slices.Concat(p.groups, p.topics) {
		if entry.terms.Owner != "" {
			owners = append(owners, entry.terms.Owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// WithExpendable returns a policy in which the topics that match are expendable, whatever this one says.
func (p *Policy) WithExpendable(expression string) (*Policy, error) {
	matching, err := newPattern(expression)
	if err != nil {
		return nil, err
	}
	if err := matching.refuseInternal("expendable"); err != nil {
		return nil, err
	}
	if matching.looksLikeGlob() {
		return nil, fmt.Errorf("%q %s", expression, matching.globAdvice())
	}

	var extended Policy
	if p != nil {
		extended = *p
	}
	first := entry{pattern: matching, terms: Terms{Expendable: true}, sets: expendableField}
	extended.topics = slices.Concat([]entry{first}, extended.topics)
	return &extended, nil
}
