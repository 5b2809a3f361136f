package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// ParseYAML returns the root of a file's only document, which is null if it has none. It has DecodeYAML's limits.
func ParseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	root := &yaml.Node{}
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			var e expansion
			return root, e.measure(root, 0)
		}
		if err != nil {
			return nil, err
		}

		next := document.Content[0]
		if next.ShortTag() == "!!null" {
			continue
		}
		if !root.IsZero() {
			return nil, fmt.Errorf("line %d: a second document begins; there can be only one", document.Line)
		}
		root = next
	}
}
