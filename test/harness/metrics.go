package harness

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

// Metrics maps each series of a scrape, as it is written there, to its value.
type Metrics map[string]float64

// ParseMetrics fails the test unless the page is valid and repeats no series.
func ParseMetrics(t testing.TB, page string) Metrics {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	_, err := parser.TextToMetricFamilies(strings.NewReader(page))
	require.NoError(t, err)
	metrics := Metrics{}
	for line := range strings.Lines(page) {
		if !strings.HasPrefix(line, "#") {
			series, value := splitSample(line)
			if _, repeated := metrics[series]; repeated {
				require.Fail(t, "a series is repeated", series)
			}
			metrics[series] = value
		}
	}
	return metrics
}

func splitSample(line string) (series string, value float64) {
	cut := strings.LastIndexByte(line, ' ')
	value, _ = strconv.ParseFloat(strings.TrimSpace(line[cut+1:]), 64)
	return line[:cut], value
}

// Matching returns the series that contain all these texts.
func (m Metrics) Matching(texts ...string) Metrics {
	matching := Metrics{}
	for series, value := range m {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(series, text) }) {
			matching[series] = value
		}
	}
	return matching
}

// Check takes lines such as `kafka_up 1`, or `no kafka_brokers` for a text that no series may contain.
func (m Metrics) Check(expected ...string) error {
	for _, line := range expected {
		if text, absent := strings.CutPrefix(line, "no "); absent {
			if found := m.Matching(text); len(found) > 0 {
				return fmt.Errorf("want %s, got %s", line, slices.Min(slices.Collect(maps.Keys(found))))
			}
			continue
		}
		series, want := splitSample(line)
		if got, present := m[series]; !present || got != want {
			return fmt.Errorf("want %s, got %v (present: %v)", line, got, present)
		}
	}
	return nil
}

// Scrape returns the daemon's metrics.
func (d *Daemon) Scrape(t testing.TB) Metrics {
	t.Helper()
	return ParseMetrics(t, d.Get(t, d.MetricsPath))
}

// Await returns the first scrape that passes Metrics.Check.
func (d *Daemon) Await(t testing.TB, expected ...string) (metrics Metrics) {
	t.Helper()
	Retry(t, func() error {
		metrics = d.Scrape(t)
		return metrics.Check(expected...)
	})
	return metrics
}

// Watch shows every scrape to inspect until a source has been polled so many more times.
func (d *Daemon) Watch(t testing.TB, source string, polls int, inspect func(Metrics)) {
	t.Helper()
	series := fmt.Sprintf("kafka_lookout_poll_duration_seconds{source=%q}", source)
	last := d.Scrape(t)[series]
	Until(t, "more polls of "+source, func() bool {
		metrics := d.Scrape(t)
		inspect(metrics)
		if metrics[series] != last {
			last, polls = metrics[series], polls-1
		}
		return polls <= 0
	})
}

// Hold requires every scrape to pass Metrics.Check for the next few polls of the offsets.
func (d *Daemon) Hold(t testing.TB, expected ...string) {
	t.Helper()
	d.Watch(t, "offsets", 3, func(metrics Metrics) { require.NoError(t, metrics.Check(expected...)) })
}
