package report

import (
	"bufio"
	"fmt"
	"io"

	"example.com/kafka-lookout/internal/text"
)

// The terminal shows so many of a list. JSON has them all.
const (
	// HitsPrinted is for the hits of one finding.
	HitsPrinted  = 10
	namesPrinted = 50
)

// Report is a command's result, which encodes as JSON or prints for a person.
type Report interface {
	Print(*Terminal)
}

// Judgement is a report with a verdict.
type Judgement interface {
	Report
	Outcome() Verdict
	Headline() string
}

// Terminal prints lines in which no name from Kafka can act as a control sequence.
type Terminal struct {
	out *bufio.Writer
}

// NewTerminal returns a terminal that holds its lines until Flush.
func NewTerminal(w io.Writer) *Terminal { return &Terminal{out: bufio.NewWriter(w)} }

// Linef prints one line.
func (t *Terminal) Linef(format string, args ...any) {
	fmt.Fprintln(t.out, text.Printable(fmt.Sprintf(format, args...))) // Flush reports an error.
}

// Blank prints an empty line.
func (t *Terminal) Blank() { t.Linef("") }

// Flush writes the lines out.
func (t *Terminal) Flush() error { return t.out.Flush() }

// list prints the first items of so many, and says how many it left out.
func (t *Terminal) list(indent string, items []string, total, limit int) {
	shown := min(len(items), limit)
	for _, item := range items[:shown] {
		t.Linef("%s%s", indent, item)
	}
	if total > shown {
		t.Linef("%s... and %d more; --output json lists them all", indent, total-shown)
	}
}

// section prints a list under its title, or nothing if it is empty.
func (t *Terminal) section(title string, items []string, limit int) {
	if len(items) == 0 {
		return
	}
	t.Blank()
	t.Linef("%s", title)
	t.list("  ", items, len(items), limit)
}

func (t *Terminal) doubts(doubts []string) { t.section("Could not tell:", doubts, HitsPrinted) }
