package policy

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/internal/textfile"
)

const (
	mostEntries = 10_000
	// A short pattern such as x{1000} can stand for a large program.
	mostInstructions = 1_000_000

	groupsSection = "groups"
	topicsSection = "topics"
	matchKey      = "match"
)

// keysOf lists what each part of the file may hold.
var keysOf = map[string][]string{
	"the file":    {"defaults", groupsSection, topicsSection},
	"defaults":    {"max_lag", "max_silence"},
	groupsSection: {matchKey, "owner", "max_lag", "page", "ignore"},
	topicsSection: {matchKey, "owner", "max_silence", "page", "ignore", "expendable"},
}

// parser counts what the file has cost so far.
type parser struct {
	entries      int
	instructions int
}

// Parse reads the content of a policy file.
func Parse(content []byte) (*Policy, error) {
	root, err := textfile.ParseYAML(content)
	if err != nil {
		return nil, fmt.Errorf("%w (indent with spaces, and put patterns in 'single quotes')", err)
	}
	// A failed template leaves at most a comment, which must not take every team's pages away.
	if isNull(root) {
		return nil, errors.New("it is empty: write {} for a policy that says nothing")
	}
	sections, err := readMapping(root, "the file")
	if err != nil {
		return nil, err
	}

	var p parser
	policy := &Policy{}
	for _, section := range sections {
		switch section.key {
		case groupsSection:
			policy.groups, err = p.readSection(section)
		case topicsSection:
			policy.topics, err = p.readSection(section)
		default:
			policy.defaults, err = readDefaults(section)
		}
		if err != nil {
			return nil, err
		}
	}
	policy.unused = policy.findUnused()
	policy.namedGroups = namedIn(policy.groups, policy.Group)
	policy.namedTopics = namedIn(policy.topics, policy.Topic)
	return policy, nil
}

func readDefaults(section pair) (Terms, error) {
	var defaults entry
	err := defaults.read(section.value, section.key)
	return defaults.terms, err
}

func (p *parser) readSection(section pair) ([]entry, error) {
	if isNull(section.value) {
		return nil, nil
	}
	if section.value.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("line %d: %s must be a list of entries, each after a dash", section.line, section.key)
	}
	p.entries += len(section.value.Content)
	if p.entries > mostEntries {
		return nil, fmt.Errorf("line %d: there are over %d entries", section.line, mostEntries)
	}

	entries := make([]entry, len(section.value.Content))
	for i, item := range section.value.Content {
		entry := &entries[i]
		entry.line = item.Line
		if err := entry.read(item, section.key); err != nil {
			return nil, err
		}
		if err := entry.check(section.key); err != nil {
			return nil, fmt.Errorf("line %d: %w", entry.line, err)
		}

		p.instructions += entry.size
		if p.instructions > mostInstructions {
			return nil, fmt.Errorf("line %d: with their repetitions, the patterns are too large", entry.line)
		}
	}
	return entries, nil
}

func (e *entry) read(node *yaml.Node, section string) error {
	pairs, err := readMapping(node, section)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		if err := e.set(pair.key, pair.value); err != nil {
			return fmt.Errorf("line %d: %s: %w", pair.line, pair.key, err)
		}
	}
	return nil
}

func (e *entry) set(key string, value *yaml.Node) (err error) {
	switch {
	case isNull(value):
		return errors.New("it has no value")
	case value.Kind != yaml.ScalarNode:
		return errors.New("it must be one value: put it in quotes if it has brackets")
	case key == matchKey:
		e.pattern, err = newPattern(value.Value)
		return err
	default:
		e.sets |= fieldNamed[key]
		return e.terms.set(fieldNamed[key], value.Value)
	}
}

func (e *entry) check(section string) error {
	switch {
	case e.compiled == nil:
		return errors.New("this entry has no match")
	case section != topicsSection:
		return nil
	case e.terms.Expendable:
		return e.refuseInternal("expendable")
	case e.terms.Ignore:
		return e.refuseInternal("ignored")
	default:
		return nil
	}
}

// otherPlaceOf returns where a key is allowed, if anywhere.
func otherPlaceOf(key string) (place string, found bool) {
	for _, place := range []string{groupsSection, topicsSection} {
		if slices.Contains(keysOf[place], key) {
			return place, true
		}
	}
	return "", false
}
