package textfile

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a small file stand for an endless one.
const (
	nodeLimit     = 1_000_000
	depthLimit    = 64
	expandedLimit = 4 * Limit
)

// The YAML library's decoder compares each key of a mapping with every other.
const keyLimit = 1000

// expansion is how much of a YAML file has been walked, with its aliases written out.
type expansion struct {
	nodes int
	bytes int
}

func (e *expansion) visit(node *yaml.Node, depth int) error {
	e.nodes++
	if e.nodes > nodeLimit || depth > depthLimit {
		const format = "line %d: with its aliases, this is over %d values or %d levels"
		return fmt.Errorf(format, node.Line, nodeLimit, depthLimit)
	}
	return e.addBytes(node, len(node.Value))
}

func (e *expansion) addBytes(node *yaml.Node, count int) error {
	e.bytes += count
	if e.bytes > expandedLimit {
		return fmt.Errorf(
			"line %d: with its aliases and keys written out, this is over %d MiB",
			node.Line,
			expandedLimit>>20,
		)
	}
	return nil
}

// DecodeYAML is yaml.Unmarshal for a user's file. It first refuses one that would take too much time or memory.
func DecodeYAML[T any](text []byte, into *T) error {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}

	var e expansion
	if err := e.measure(&document, 0); err != nil {
		return err
	}
	return document.Decode(into)
}

func (e *expansion) measure(node *yaml.Node, depth int) error {
	if err := e.visit(node, depth); err != nil {
		return err
	}
	if node.Kind == yaml.AliasNode {
		return e.measure(node.Alias, depth+1)
	}
	if node.Kind == yaml.MappingNode {
		if err := checkKeys(node); err != nil {
			return err
		}
	}

	for _, inner := range node.Content {
		if err := e.measure(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys stops at the first repeated key, where the library would report every pair of them.
func checkKeys(mapping *yaml.Node) error {
	if len(mapping.Content) > 2*keyLimit {
		return fmt.Errorf("line %d: this mapping has over %d keys", mapping.Line, keyLimit)
	}

	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if first, repeated := lines[key.Value]; repeated {
			return fmt.Errorf("line %d: the key %.80q is already on line %d", key.Line, key.Value, first)
		}
		lines[key.Value] = key.Line
	}
	return nil
}
