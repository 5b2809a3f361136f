package policy

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/internal/text"
)

const nullTag = "!!null"

// pair is one key of a mapping, in lower case, with its value.
type pair struct {
	key   string
	line  int
	value *yaml.Node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == nullTag }

func withoutAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// readMapping returns the pairs in the order of their lines, with those that `<<` merges in.
func readMapping(node *yaml.Node, place string) ([]pair, error) {
	node = withoutAlias(node)
	if isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected keys with values, such as %s", node.Line, keysOf[place][0])
	}

	var own []pair
	var merged []*yaml.Node
	for both := range slices.Chunk(node.Content, 2) {
		next := pair{key: strings.ToLower(both[0].Value), line: both[0].Line, value: withoutAlias(both[1])}
		switch {
		case both[0].ShortTag() == "!!merge" && next.value.Kind == yaml.SequenceNode:
			merged = next.value.Content
		case both[0].ShortTag() == "!!merge":
			merged = []*yaml.Node{next.value}
		case !slices.Contains(keysOf[place], next.key):
			return nil, unknownKey(next, place)
		case hasKey(own, next.key):
			return nil, fmt.Errorf("line %d: %s is given twice", next.line, next.key)
		default:
			own = append(own, next)
		}
	}
	return addMerged(own, merged, place)
}

func addMerged(pairs []pair, merged []*yaml.Node, place string) ([]pair, error) {
	for _, source := range merged {
		inherited, err := readMapping(source, place)
		if err != nil {
			return nil, err
		}
		for _, next := range inherited {
			if !hasKey(pairs, next.key) {
				pairs = append(pairs, next)
			}
		}
	}
	return pairs, nil
}

func hasKey(pairs []pair, key string) bool {
	return slices.ContainsFunc(pairs, func(p pair) bool { return p.key == key })
}

func unknownKey(unknown pair, place string) error {
	known := strings.Join(keysOf[place], ", ")
	if other, found := otherPlaceOf(unknown.key); found {
		const format = "line %d: %s belongs in an entry of %s; %s can have %s"
		return fmt.Errorf(format, unknown.line, unknown.key, other, place, known)
	}
	nearest := text.Nearest(unknown.key, keysOf[place])
	const format = "line %d: unknown key %.40q in %s; the nearest is %s, of %s"
	return fmt.Errorf(format, unknown.line, unknown.key, place, nearest, known)
}
