package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var quotedValue = regexp.MustCompile("`[^`]*`|anchor '[^']*'")

// WithoutValues returns a YAML error without the values that it quotes, which may be secrets.
func WithoutValues(err error) error {
	return errors.New(quotedValue.ReplaceAllString(err.Error(), "value"))
}

// FlattenYAML reads YAML as Spring does: each document becomes dotted keys with text values.
func FlattenYAML(text []byte) ([][]Entry, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var documents [][]Entry
	var f flattener // One for all documents, because the limit is on the whole file.

	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, WithoutValues(err)
		}

		f.entries = nil
		if err := f.walk("", document.Content[0], 0); err != nil {
			return nil, err
		}
		documents = append(documents, f.entries)
	}
}

type flattener struct {
	entries []Entry
	walked  expansion
}

func (f *flattener) walk(path string, node *yaml.Node, depth int) error {
	if err := f.walked.visit(node, depth); err != nil {
		return err
	}
	if err := f.walked.addBytes(node, len(path)); err != nil {
		return err
	}

	switch node.Kind {
	case yaml.AliasNode:
		return f.walk(path, node.Alias, depth+1)
	case yaml.MappingNode:
		return f.walkMapping(path, node, depth)
	case yaml.SequenceNode:
		return f.walkSequence(path, node, depth)
	default:
		f.entries = append(f.entries, Entry{Key: path, Value: scalar(node), Line: node.Line})
		return nil
	}
}

func (f *flattener) walkSequence(path string, sequence *yaml.Node, depth int) error {
	for i, item := range sequence.Content {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if err := f.walk(itemPath, item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (f *flattener) walkMapping(path string, mapping *yaml.Node, depth int) error {
	children, err := childrenOf(mapping)
	if err != nil {
		return err
	}

	for _, c := range children {
		if err := f.walk(strings.TrimPrefix(path+c.suffix, "."), c.node, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// child is a value of a mapping, with what its key adds to the mapping's path.
type child struct {
	suffix string
	node   *yaml.Node
}

// childrenOf lists a mapping's values. Later entries win, so what `<<` merges in goes first.
func childrenOf(mapping *yaml.Node) ([]child, error) {
	var merged, own []child
	seen := map[string]bool{}

	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		value := pair[1]

		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			// Of several merged mappings, the first wins.
			for _, source := range slices.Backward(value.Content) {
				merged = append(merged, child{node: source})
			}
		case key.Tag == "!!merge":
			merged = append(merged, child{node: value})
		case key.Kind == yaml.SequenceNode && len(key.Content) == 1:
			// To YAML, an unquoted [linger.ms] is a list.
			own = append(own, child{suffix: "[" + key.Content[0].Value + "]", node: value})
		case seen[key.Value]:
			return nil, fmt.Errorf("line %d repeats a key, which Spring refuses", key.Line)
		default:
			seen[key.Value] = true
			own = append(own, child{suffix: "." + key.Value, node: value})
		}
	}
	return append(merged, own...), nil
}

// scalar follows YAML 1.1, as Spring's parser does: `on` is true and `1_000` a number.
func scalar(node *yaml.Node) string {
	if node.Tag == "!!null" {
		return ""
	}

	if node.Tag == "!!int" {
		var number int64
		if err := node.Decode(&number); err == nil {
			return strconv.FormatInt(number, 10)
		}
	}

	// Spring leaves a lone y or n as text.
	unquoted := node.Style == 0
	if unquoted && len(node.Value) > 1 {
		var truth bool
		if err := node.Decode(&truth); err == nil {
			return strconv.FormatBool(truth)
		}
	}
	return node.Value
}
