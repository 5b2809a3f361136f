package textfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/magiconair/properties"
)

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

// ParseProperties reads Java's .properties format, in Latin-1 as Java does. Each
// `#---` line starts a new document, which only Spring cares about.
func ParseProperties(text []byte) ([][]Entry, error) {
	var documents [][]Entry
	var current []Entry

	// The library gives no line numbers, so it gets one logical line at a time.
	for _, line := range logicalLines(string(text)) {
		if isDocumentSeparator(line.text) {
			documents = append(documents, current)
			current = nil
		}
		if isBlankOrComment(line.text) {
			continue
		}

		entries, err := line.parse()
		if err != nil {
			return nil, err
		}
		current = append(current, entries...)
	}
	return append(documents, current), nil
}

// logicalLine is a line together with those that a trailing backslash joins to it.
type logicalLine struct {
	text   string
	number int
}

func logicalLines(text string) []logicalLine {
	var logical []logicalLine
	lines := lineBreak.Split(text, -1)

	first := 0
	for first < len(lines) {
		last := first
		// A backslash does not continue a comment.
		if !isBlankOrComment(lines[first]) {
			for last+1 < len(lines) && isContinued(lines[last]) {
				last++
			}
		}

		joined := strings.Join(lines[first:last+1], "\n")
		logical = append(logical, logicalLine{text: joined, number: first + 1})
		first = last + 1
	}
	return logical
}

func (l logicalLine) parse() ([]Entry, error) {
	// Without expansion, a ${...} in a password stays as it is.
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}

	// The blank line ends a value whose last character is a backslash.
	parsed, err := loader.LoadBytes([]byte(l.text + "\n\n"))
	if err != nil {
		// The library's message may quote the line, and the line may hold a secret.
		return nil, fmt.Errorf(`line %d is not key=value, or has a bad \u escape`, l.number)
	}

	var entries []Entry
	for key, value := range parsed.Map() {
		entries = append(entries, Entry{Key: key, Value: value, Line: l.number})
	}
	return entries, nil
}

// isDocumentSeparator follows Spring, which takes an indented separator for a comment.
func isDocumentSeparator(line string) bool {
	line = strings.TrimRightFunc(line, unicode.IsSpace)
	return line == "#---" || line == "!---"
}

func isBlankOrComment(line string) bool {
	line = strings.TrimLeft(line, " \t\f")
	return line == "" || line[0] == '#' || line[0] == '!'
}

// isContinued reports whether a line ends in a backslash that is not itself escaped.
func isContinued(line string) bool {
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	return backslashes%2 == 1
}
