package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a small file stand for an endless one.
const (
	nodeLimit  = 1_000_000
	depthLimit = 64
)

// FlattenYAML reads YAML as Spring does: each document becomes dotted keys with text values.
func FlattenYAML(text []byte) (documents [][]Entry, err error) {
	decoder, f := yaml.NewDecoder(bytes.NewReader(text)), flattener{}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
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
	visited int
}

func (f *flattener) walk(path string, node *yaml.Node, depth int) error {
	if f.visited++; f.visited > nodeLimit || depth > depthLimit {
		return fmt.Errorf("line %d: with its aliases, this is over %d values or %d levels", node.Line, nodeLimit, depthLimit)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return f.walk(path, node.Alias, depth+1)
	case yaml.MappingNode:
		return f.walkMapping(path, node, depth)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			if err := f.walk(fmt.Sprintf("%s[%d]", path, i), item, depth+1); err != nil {
				return err
			}
		}
	default:
		f.entries = append(f.entries, Entry{path, scalar(node), node.Line})
	}
	return nil
}

func (f *flattener) walkMapping(path string, node *yaml.Node, depth int) error {
	type child struct {
		path string
		node *yaml.Node
	}
	var merged, own []child // Later entries win, so what is merged in goes first.
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			for _, source := range slices.Backward(value.Content) {
				merged = append(merged, child{path, source})
			}
		case key.Tag == "!!merge":
			merged = append(merged, child{path, value})
		case key.Kind == yaml.SequenceNode && len(key.Content) == 1: // An unquoted [linger.ms].
			own = append(own, child{path + "[" + key.Content[0].Value + "]", value})
		case seen[key.Value]:
			return fmt.Errorf("line %d repeats a key, which Spring refuses", key.Line)
		default:
			seen[key.Value], own = true, append(own, child{strings.TrimPrefix(path+"."+key.Value, "."), value})
		}
	}
	for _, c := range append(merged, own...) {
		if err := f.walk(c.path, c.node, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// scalar follows YAML 1.1, as Spring's parser does: `on` is true and `1_000` a number.
func scalar(node *yaml.Node) string {
	var truth bool
	var number int64
	switch {
	case node.Tag == "!!null":
		return ""
	case node.Tag == "!!int" && node.Decode(&number) == nil:
		return strconv.FormatInt(number, 10)
	case node.Style == 0 && len(node.Value) > 1 && node.Decode(&truth) == nil:
		return strconv.FormatBool(truth)
	default:
		return node.Value
	}
}
