// Package textfile reads the files that users hand us.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limit is the size of the largest file that is read.
const Limit = 4 << 20

// Entry is one key of a file, with the line where it starts.
type Entry struct {
	Key   string
	Value string
	Line  int
}

// Read returns a file's content. A byte order mark is dropped, and UTF-16 that has one becomes UTF-8.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, Limit+1))
	if len(text) > Limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, Limit>>20)
	}
	return text, err
}
