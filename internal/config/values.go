package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/common/model"

	"example.com/kafka-lookout/internal/maybe"
)

// Text is a value that needs no parsing, such as a name or a path.
type Text string

// Set takes any text.
func (t *Text) Set(text string) error {
	*t = Text(text)
	return nil
}

// or returns the text or, if it is empty, the first fallback that is not.
func (t Text) or(fallbacks ...string) string {
	return cmp.Or(string(t), cmp.Or(fallbacks...))
}

// Password is text whose spaces count. The name of its variable ends in _PASSWORD.
type Password string

// List is a comma-separated list whose items may hold spaces, as paths do.
type List []string

// Set splits the list.
func (l *List) Set(text string) error {
	*l = strings.Split(text, ",")
	return nil
}

// splitList takes a list as people paste it: with commas, spaces or quotes between the items.
func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r == ',' || r == '"' || r == '\'' || unicode.IsSpace(r)
	})
}

// Interval is the time between two polls.
type Interval time.Duration

const shortestInterval = 100 * time.Millisecond

// Set parses a duration.
func (i *Interval) Set(text string) error {
	duration, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || duration < shortestInterval {
		const format = "%q is not a duration of at least %s with its unit, such as 15s or 2m"
		return fmt.Errorf(format, text, shortestInterval)
	}
	*i = Interval(duration)
	return nil
}

func (i Interval) String() string {
	return model.Duration(i).String()
}

// Switch is on or off.
type Switch bool

// Set parses true or false.
func (s *Switch) Set(text string) error {
	on, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return fmt.Errorf("%q is neither true nor false", text)
	}
	*s = Switch(on)
	return nil
}

// OptionalSwitch is on, off, or left to follow from other settings.
type OptionalSwitch struct {
	on maybe.Of[bool]
}

// Set parses true or false.
func (s *OptionalSwitch) Set(text string) error {
	var on Switch
	if err := on.Set(text); err != nil {
		return err
	}
	s.on = maybe.Known(bool(on))
	return nil
}

// Or returns its value, or the fallback if it was not given.
func (s OptionalSwitch) Or(fallback bool) bool {
	return s.on.Or(fallback)
}

// ClusterNames lists the clusters of one process.
type ClusterNames []string

var clusterName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// Set parses the list.
func (n *ClusterNames) Set(text string) error {
	names := splitList(text)
	for _, name := range names {
		if !clusterName.MatchString(name) {
			return fmt.Errorf("%q is not a name of letters, digits, hyphens and underscores", name)
		}
	}
	*n = names
	return nil
}

// Extensions is a set of SASL extensions.
type Extensions map[string]string

// Set parses name=value pairs.
func (e *Extensions) Set(text string) error {
	extensions := Extensions{}
	for _, pair := range splitList(text) {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return errors.New("expected name=value pairs, comma-separated")
		}
		extensions[name] = value
	}
	*e = extensions
	return nil
}

// Pattern is a regular expression that must match a whole name.
type Pattern struct {
	compiled *regexp.Regexp
}

// Set compiles the expression.
func (p *Pattern) Set(text string) error {
	compiled, err := compileAnchored(text)
	if err != nil {
		return fmt.Errorf("%w: give a regular expression, such as orders.*|payments", err)
	}
	p.compiled = compiled
	return nil
}

// Regexp returns the anchored expression, or nil if it is not set.
func (p Pattern) Regexp() *regexp.Regexp {
	return p.compiled
}

func compileAnchored(expression string) (*regexp.Regexp, error) {
	// Compile it alone first: something like `a)|(b` would escape the anchors.
	if _, err := regexp.Compile(expression); err != nil {
		return nil, err
	}
	return regexp.Compile(`^(?s:` + expression + `)$`)
}
