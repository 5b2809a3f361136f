// Package security turns certificates, passwords and tokens into what a
// connection needs. Files are read again as they are used, so they can be rotated.
package security

import (
	"fmt"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

// Settings says how to secure the connections to one cluster. A nil part is not used.
type Settings struct {
	TLS  *TLS
	SASL *SASL
}

// Secret is given directly, or in a file.
type Secret struct {
	Value string
	File  string
}

// String keeps a secret out of anything that is formatted.
func (Secret) String() string {
	return "(secret)"
}

// Empty reports whether neither a value nor a file is given.
func (s Secret) Empty() bool {
	return s == Secret{}
}

// Read returns the secret, without the line break that ends a file.
func (s Secret) Read() (string, error) {
	if s.File == "" {
		return s.Value, nil
	}

	text, err := textfile.Read(s.File)
	if err != nil {
		return "", fmt.Errorf("reading a secret: %w", err)
	}
	return strings.TrimRight(string(text), "\r\n"), nil
}
