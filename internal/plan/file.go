package plan

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"example.com/kafka-lookout/internal/text"
)

// WriteFile writes the JSON that kafka-reassign-partitions takes, with each
// partition on its own line for people to review.
func (p *Plan) WriteFile(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, `{"version":1,"partitions":[`)
	for i, move := range p.Moves {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		line, _ := json.Marshal(move) // A name and numbers always encode.
		fmt.Fprintf(out, "\n  %s", text.PrintableJSON(line))
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}
