// Package text makes names from Kafka safe to show, and counts read well.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const quotedMarker = "quoted:"

// Label returns a name from Kafka as valid UTF-8. Different names stay
// different: one that is not UTF-8, or that imitates the result, is quoted.
func Label(name string) string {
	if utf8.ValidString(name) && !strings.HasPrefix(name, quotedMarker) {
		return name
	}
	return quotedMarker + strconv.Quote(name)
}

// Printable escapes whatever could move the cursor or restyle a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Plural returns a count with its noun, such as "1 topic" or "2 topics".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(count) + " " + noun + "s"
}
