package config

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/common/model"
)

const shortestInterval = 100 * time.Millisecond

// splitList takes a list as people paste it.
func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '"' || r == '\'' || unicode.IsSpace(r) })
}

// Interval is the pace of a poll.
type Interval time.Duration

// Set parses a duration.
func (i *Interval) Set(text string) error {
	duration, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || duration < shortestInterval {
		return fmt.Errorf("%q is not a duration of at least %s with its unit, such as 15s or 2m", text, shortestInterval)
	}
	*i = Interval(duration)
	return nil
}

func (i Interval) String() string { return model.Duration(i).String() }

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
	given bool
	value Switch
}

// Set parses true or false.
func (s *OptionalSwitch) Set(text string) error {
	s.given = true
	return s.value.Set(text)
}

// Or returns its value, or the fallback if it was not given.
func (s OptionalSwitch) Or(fallback bool) bool {
	return s.given && bool(s.value) || !s.given && fallback
}

// ClusterNames lists the clusters of one process.
type ClusterNames []string

var clusterName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// Set parses the list.
func (n *ClusterNames) Set(text string) error {
	*n = splitList(text)
	for _, name := range *n {
		if !clusterName.MatchString(name) {
			return fmt.Errorf("%q is not a name of letters, digits, hyphens and underscores", name)
		}
	}
	return nil
}

// Extensions is a set of SASL extensions.
type Extensions map[string]string

// Set parses name=value pairs.
func (e *Extensions) Set(text string) error {
	*e = Extensions{}
	for _, pair := range splitList(text) {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return errors.New("expected name=value pairs, comma-separated")
		}
		(*e)[name] = value
	}
	return nil
}

// Pattern is a regular expression that must match a whole name. It is nil while unset.
type Pattern struct{ compiled *regexp.Regexp }

// Set compiles the expression.
func (p *Pattern) Set(text string) (err error) {
	// Compiled alone first: a stray bracket could otherwise escape the anchors.
	if _, err = regexp.Compile(text); err == nil {
		p.compiled, err = regexp.Compile(`^(?s:` + text + `)$`)
	}
	if err != nil {
		return fmt.Errorf("%w: give a regular expression, such as orders.*|payments", err)
	}
	return nil
}

// Regexp returns the anchored expression, or nil.
func (p Pattern) Regexp() *regexp.Regexp { return p.compiled }

// Labels is a set of Prometheus labels.
type Labels map[string]string

// Set parses name:value or name=value pairs.
func (l *Labels) Set(text string) error {
	*l = Labels{}
	for pair := range strings.SplitSeq(text, ",") {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		cut := strings.IndexAny(pair, ":=")
		name, value := strings.TrimSpace(pair[:max(cut, 0)]), strings.Trim(pair[cut+1:], ` "`)
		if !model.LegacyValidation.IsValidLabelName(name) || value == "" || !model.LabelValue(value).IsValid() {
			return fmt.Errorf("%q is not name:value, such as cluster:prod", pair)
		}
		if strings.HasPrefix(name, "__") || slices.Contains(labelsOfTheRules, name) {
			return fmt.Errorf("the rules set %q themselves: choose another name", name)
		}
		(*l)[name] = value
	}
	return nil
}

var labelsOfTheRules = []string{"alertname", "severity", "class", "topic", "broker", "rack", "consumergroup", "source"}

// LogLevel is the least severity that is logged.
type LogLevel struct{ level slog.Level }

// Set parses a level.
func (l *LogLevel) Set(text string) error {
	if l.level.UnmarshalText([]byte(text)) != nil {
		return fmt.Errorf("%q is not debug, info, warn or error", text)
	}
	return nil
}

// Level implements slog.Leveler.
func (l LogLevel) Level() slog.Level { return l.level }

// LogFormat is logfmt or json.
type LogFormat string

// Set checks the format.
func (f *LogFormat) Set(text string) error {
	if *f = LogFormat(strings.ToLower(text)); *f != "logfmt" && *f != "json" {
		return fmt.Errorf("%q is neither logfmt nor json", text)
	}
	return nil
}
