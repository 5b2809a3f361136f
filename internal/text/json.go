package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON writes a value as PrintableJSON, and ends the line. Without an indent, it is all on that line.
func WriteJSON[T any](w io.Writer, value T, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}

	_, err := w.Write(PrintableJSON(encoded.Bytes()))
	return err
}

// PrintableJSON escapes what Printable would and encoding/json does not. The result decodes to the same value.
func PrintableJSON(encoded []byte) []byte {
	printable := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r == '\n' || unicode.IsGraphic(r) {
			printable = utf8.AppendRune(printable, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			printable = fmt.Appendf(printable, `\u%04x`, unit)
		}
	}
	return printable
}
