// Package textfile reads the files that users hand us.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limit is the size of the largest file that is read.
const Limit = 4 << 20

// Read returns a text file as an editor saved it, without a byte order mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), Limit+1))
	if len(text) > Limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, Limit>>20)
	}
	return text, err
}

var quotedValue = regexp.MustCompile("`[^`]*`|anchor '[^']*'")

// WithoutValues returns a YAML error without the values that it quotes, which may be secrets.
func WithoutValues(err error) error {
	return errors.New(quotedValue.ReplaceAllString(err.Error(), "value"))
}
