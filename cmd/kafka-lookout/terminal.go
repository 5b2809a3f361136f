package main

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"

	"example.com/kafka-lookout/internal/cluster"
)

// terminal prints lines in which no name from Kafka can act as a control sequence.
type terminal struct{ *bufio.Writer }

func newTerminal(w io.Writer) *terminal { return &terminal{bufio.NewWriter(w)} }

func (t *terminal) linef(format string, args ...any) {
	_, _ = t.WriteString(cluster.Printable(fmt.Sprintf(format, args...)) + "\n") // Flush reports it.
}

// list prints at most limit items, and says how many it left out.
func (t *terminal) list(indent string, items []string, limit int) {
	for _, item := range items[:min(len(items), limit)] {
		t.linef("%s%s", indent, item)
	}
	if len(items) > limit {
		t.linef("%s... and %d more; --output json lists them all", indent, len(items)-limit)
	}
}

var safeInShell = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellQuote makes a word safe to paste into a POSIX shell.
func shellQuote(word string) string {
	if safeInShell.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
