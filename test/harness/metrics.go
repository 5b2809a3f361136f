package harness

import (
	"errors"
	"fmt"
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
	return readSamples(t, page)
}

func readSamples(t testing.TB, page string) Metrics {
	t.Helper()
	metrics := Metrics{}
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		series, value, err := splitSample(line)
		require.NoError(t, err)
		if _, repeated := metrics[series]; repeated {
			require.Fail(t, "a series is repeated", series)
		}
		metrics[series] = value
	}
	return metrics
}

func splitSample(line string) (string, float64, error) {
	space := strings.LastIndexByte(line, ' ')
	if space < 0 {
		return "", 0, errors.New("a sample needs a value")
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
	return line[:space], value, err
}

// Matching returns the series that contain all these texts.
func (m Metrics) Matching(texts ...string) Metrics {
	matching := Metrics{}
	for series, value := range m {
		if containsAll(series, texts) {
			matching[series] = value
		}
	}
	return matching
}

func containsAll(series string, texts []string) bool {
	for _, text := range texts {
		if !strings.Contains(series, text) {
			return false
		}
	}
	return true
}

// Scrape returns the daemon's metrics.
func (d *Daemon) Scrape(t testing.TB) Metrics {
	t.Helper()
	page := d.Get(t, d.MetricsPath)
	if d.SkipValidation {
		return readSamples(t, page)
	}
	return ParseMetrics(t, page)
}

// Await returns the first scrape that passes Metrics.Check.
func (d *Daemon) Await(t testing.TB, expected ...string) Metrics {
	t.Helper()
	var metrics Metrics
	Retry(t, func() error {
		metrics = d.Scrape(t)
		return metrics.Check(expected...)
	})
	return metrics
}

// Watch shows every scrape to inspect until a source has been polled so many more times.
func (d *Daemon) Watch(t testing.TB, source string, polls int, inspect func(Metrics)) {
	t.Helper()
	// No two polls take exactly as long, and a failed poll has a duration too.
	series := fmt.Sprintf("kafka_lookout_poll_duration_seconds{source=%q}", source)
	last := d.Scrape(t)[series]
	Until(t, "more polls of "+source, func() bool {
		metrics := d.Scrape(t)
		inspect(metrics)
		if metrics[series] != last {
			last = metrics[series]
			polls--
		}
		return polls <= 0
	})
}

// Hold requires every scrape to pass Metrics.Check for the next few polls of the offsets.
func (d *Daemon) Hold(t testing.TB, expected ...string) {
	t.Helper()
	d.Watch(t, "offsets", 3, func(metrics Metrics) { require.NoError(t, metrics.Check(expected...)) })
}
