package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Masks hide what differs between two runs, and nothing else.

var (
	timeInJSON     = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)"`)
	durationInJSON = regexp.MustCompile(`("(?:age|duration)_seconds": )[\d.e-]+`)
	lagInJSON      = regexp.MustCompile(`"lag_seconds": [\d.e+]+`)
	lagInText      = regexp.MustCompile(`\b(\d+h )?\d+m \d+s\b`)
	ratioInText    = regexp.MustCompile(`\b[\d.]+% of the way to being deleted`)
	labelsInJSON   = regexp.MustCompile(`(?s)"labels": \{\n.*?\n *\}`)
	lineBreak      = regexp.MustCompile(`\n *`)
	// How a hang-up is reported depends on whether the request had already been sent.
	hangUp = regexp.MustCompile(`\bEOF\b|(read|write) tcp \S+ (read|write): (connection reset by peer|broken pipe)`)
)

// maskText names each broker's address after its ID, hides times, and rounds lags.
func maskText(text string, brokers []string) string {
	for i, address := range brokers {
		text = strings.ReplaceAll(text, address, fmt.Sprintf("broker-%d:9092", i+1))
	}
	text = timeInJSON.ReplaceAllString(text, `"TIME"`)
	text = durationInJSON.ReplaceAllString(text, `$1"VARIES"`)
	text = hangUp.ReplaceAllString(text, "HANG-UP")

	text = ratioInText.ReplaceAllStringFunc(text, func(words string) string {
		number, rest, _ := strings.Cut(words, "%")
		percent, _ := strconv.ParseFloat(number, 64)
		return fmt.Sprintf("~%.0f%%%s", 10*math.Round(percent/10), rest)
	})
	text = lagInJSON.ReplaceAllStringFunc(text, func(field string) string {
		key, value, _ := strings.Cut(field, " ")
		seconds, _ := strconv.ParseFloat(value, 64)
		return fmt.Sprintf("%s %q", key, roughHours(seconds))
	})
	return lagInText.ReplaceAllStringFunc(text, func(words string) string {
		lag, _ := time.ParseDuration(strings.ReplaceAll(words, " ", ""))
		return roughHours(lag.Seconds())
	})
}

// roughHours keeps 0 apart from a short time.
func roughHours(seconds float64) string {
	if seconds == 0 {
		return "0"
	}
	return fmt.Sprintf("~%.0fh", seconds/3600)
}

// maskStatus lays out the status for a diff, with each alert's labels on one line.
func maskStatus(t *testing.T, status string, brokers []string) string {
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(status), "", "  "))

	text := labelsInJSON.ReplaceAllStringFunc(indented.String(), func(labels string) string {
		return lineBreak.ReplaceAllString(labels, " ")
	})
	return maskText(text, brokers)
}

// maskMetrics returns the families whose names match, sorted by name.
func maskMetrics(page string, names *regexp.Regexp, brokers []string) string {
	families := map[string]string{}
	var family string
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			family = strings.Fields(line)[2]
			families[family] += line
		} else {
			families[family] += maskSample(family, line)
		}
	}

	// This counts a window that ends while the pages settle.
	delete(families, "kafka_topic_recent_outages")
	// The first save may be yet to come.
	delete(families, "kafka_lookout_state_saved_timestamp_seconds")

	var sorted strings.Builder
	for _, name := range slices.Sorted(maps.Keys(families)) {
		if names.MatchString(name) {
			sorted.WriteString(families[name])
		}
	}
	return maskText(sorted.String(), brokers)
}

func maskSample(family, line string) string {
	space := strings.LastIndexByte(line, ' ')
	series := line[:space]
	value, _ := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)

	switch family {
	case "go_info":
		return family + "{version=\"VARIES\"} 1\n"
	case "kafka_lookout_requests_total", "kafka_lookout_poll_duration_seconds":
		return series + " VARIES\n"
	case "kafka_consumergroup_lag_seconds",
		"kafka_consumergroup_min_lag_seconds",
		"kafka_consumergroup_overdue_seconds",
		"kafka_consumergroup_retention_margin_seconds",
		"kafka_idle_group_backlog_seconds":
		return series + " " + roughHours(value) + "\n"
	case "kafka_consumergroup_retention_used_ratio", "kafka_consumergroup_near_data_loss_ratio":
		return fmt.Sprintf("%s ~%.1f\n", series, value)
	}

	if !strings.HasPrefix(family, "kafka_") {
		return series + " VARIES\n"
	}
	// A timestamp in another unit, or from long ago, stays in sight.
	secondsFromNow := math.Abs(value - float64(time.Now().Unix()))
	if strings.HasSuffix(family, "_timestamp_seconds") && secondsFromNow < 1800 {
		return series + " TIME\n"
	}
	return line
}
