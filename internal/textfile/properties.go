package textfile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/magiconair/properties"
)

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

// Entry is one key of a file, with the line where it starts.
type Entry struct {
	Key, Value string
	Line       int
}

// ParseProperties reads Java's .properties format, in Latin-1 as Java does. Each
// `#---` line starts a new document, which only Spring cares about.
func ParseProperties(text []byte) (documents [][]Entry, err error) {
	// Without expansion, a ${...} in a password stays as it is.
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	documents = make([][]Entry, 1)
	lines := lineBreak.Split(string(text), -1)
	// The library gives no line numbers, so it gets one logical line at a time.
	for next := 0; next < len(lines); {
		first, line := next, strings.TrimLeft(lines[next], " \t\f")
		next++
		if separator := strings.TrimSpace(lines[first]); len(line) == len(lines[first]) && (separator == "#---" || separator == "!---") {
			documents = append(documents, nil)
		}
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		for next < len(lines) && continues(lines[next-1]) {
			next++
		}
		parsed, err := loader.LoadBytes([]byte(strings.Join(lines[first:next], "\n") + "\n\n"))
		if err != nil {
			// The library's message may quote the line, and the line may hold a secret.
			return nil, fmt.Errorf(`line %d is not key=value, or has a bad \u escape`, first+1)
		}
		for key, value := range parsed.Map() {
			documents[len(documents)-1] = append(documents[len(documents)-1], Entry{key, value, first + 1})
		}
	}
	return documents, nil
}

func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }
