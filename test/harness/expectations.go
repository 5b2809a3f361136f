package harness

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/probe"
)

// errBadExpectation marks a mistake in a test. Without it, a misspelt name would be absent from every page.
var errBadExpectation = errors.New("bad expectation")

const labelPattern = `\w+="(?:[^"\\]|\\.)*"`

var (
	labelSyntax    = regexp.MustCompile(labelPattern)
	selectorSyntax = regexp.MustCompile(`^(\w+)(?:\{` + labelPattern + `(?:,` + labelPattern + `)*\})?$`)
	prefixSyntax   = regexp.MustCompile(`^(\w+)\*$`)
)

// expectation returns how a page differs from one line given to Check, or nil.
type expectation func(Metrics) error

// Check compares the metrics with lines such as these:
//
//	kafka_up 1                           the series has this value
//	no kafka_brokers                     the metric has no series
//	no kafka_broker_up{broker="3"}       it has none with these labels, whatever its other labels
//	no kafka_quorum_*                    no metric whose name starts so has a series
//	nothing with billing                 no series has this text in its labels
//
// The names after "no" must be in the catalog.
func (m Metrics) Check(expected ...string) error {
	// Every line is parsed first, so that a mismatch cannot hide a mistake in a later line.
	var expectations []expectation
	for _, line := range expected {
		parsed, err := parseExpectation(line)
		if err != nil {
			return fmt.Errorf("%w `%s`: %w", errBadExpectation, line, err)
		}
		expectations = append(expectations, parsed)
	}

	for i, check := range expectations {
		if err := check(m); err != nil {
			return fmt.Errorf("want %s, %w", expected[i], err)
		}
	}
	return nil
}

func parseExpectation(line string) (expectation, error) {
	if text, ok := strings.CutPrefix(line, "nothing with "); ok {
		return noLabelText(text), nil
	}

	selector, ok := strings.CutPrefix(line, "no ")
	if !ok {
		return hasSample(line)
	}
	if match := prefixSyntax.FindStringSubmatch(selector); match != nil {
		return noPrefix(match[1])
	}
	if match := selectorSyntax.FindStringSubmatch(selector); match != nil {
		return noSeries(match[1], labelSyntax.FindAllString(selector, -1))
	}
	return nil, errors.New(`"no" takes NAME, NAME{label="value",...} or PREFIX*`)
}

func hasSample(line string) (expectation, error) {
	series, want, err := splitSample(line)
	if err != nil {
		return nil, err
	}

	return func(m Metrics) error {
		got, present := m[series]
		if !present {
			return errors.New("got no such series")
		}
		if got != want {
			return fmt.Errorf("got %v", got)
		}
		return nil
	}, nil
}

func noLabelText(text string) expectation {
	return noneMatch(func(_, labels string) bool {
		return strings.Contains(labels, text)
	})
}

func noPrefix(prefix string) (expectation, error) {
	known := slices.ContainsFunc(catalog(), func(metric catalogEntry) bool {
		return strings.HasPrefix(metric.name, prefix)
	})
	if !known {
		return nil, fmt.Errorf("no name in the catalog starts with %s", prefix)
	}

	return noneMatch(func(name, _ string) bool {
		return strings.HasPrefix(name, prefix)
	}), nil
}

// noSeries takes labels as they are written, such as broker="3".
func noSeries(metricName string, wanted []string) (expectation, error) {
	metric, known := lookUp(metricName)
	if !known {
		return nil, fmt.Errorf("%s is not in the catalog", metricName)
	}
	for _, label := range wanted {
		labelName, _, _ := strings.Cut(label, "=")
		if !slices.Contains(metric.labels, labelName) {
			return nil, fmt.Errorf("%s has no label %s, only %v", metricName, labelName, metric.labels)
		}
	}

	return noneMatch(func(name, labels string) bool {
		return slices.Contains(metric.seriesNames, name) && hasLabels(labels, wanted)
	}), nil
}

func hasLabels(labels string, wanted []string) bool {
	present := labelSyntax.FindAllString(labels, -1)
	for _, label := range wanted {
		if !slices.Contains(present, label) {
			return false
		}
	}
	return true
}

func noneMatch(matches func(name, labels string) bool) expectation {
	return func(m Metrics) error {
		for _, series := range slices.Sorted(maps.Keys(m)) {
			name, labels, _ := strings.Cut(series, "{")
			if matches(name, labels) {
				return fmt.Errorf("got %s", series)
			}
		}
		return nil
	}
}

type catalogEntry struct {
	name        string
	labels      []string
	seriesNames []string
}

func catalog() []catalogEntry {
	var entries []catalogEntry
	for _, metric := range collector.Catalog() {
		names := []string{metric.Name}
		entries = append(entries, catalogEntry{name: metric.Name, labels: metric.Labels, seriesNames: names})
	}
	for _, metric := range probe.Catalog() {
		// Some of these are histograms, whose series all have a suffix.
		names := []string{metric.Name, metric.Name + "_count"}
		entries = append(entries, catalogEntry{name: metric.Name, labels: metric.Labels, seriesNames: names})
	}
	return entries
}

func lookUp(name string) (catalogEntry, bool) {
	for _, metric := range catalog() {
		if metric.name == name {
			return metric, true
		}
	}
	return catalogEntry{}, false
}
