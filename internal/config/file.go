package config

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileLimit is the size of the largest file that is read.
const FileLimit = 4 << 20

// ReadText reads a text file as an editor saved it, with or without a byte order mark.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), FileLimit+1))
	if len(text) > FileLimit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, FileLimit>>20)
	}
	return text, err
}
