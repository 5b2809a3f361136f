//go:build bench

// Package bench measures the daemon, and its peers, as whole processes on Linux.
package bench

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

const (
	scrapeLimit = 90 * time.Second
	sweepStep   = 100 * time.Millisecond
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// cpuTime is the user and system time that a process has used.
func cpuTime(b *testing.B, pid int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat := harness.ReadFile(b, fmt.Sprintf("/proc/%d/stat", pid))
	for _, field := range strings.Fields(stat[strings.LastIndexByte(stat, ')'):])[12:14] {
		ticks, err := strconv.Atoi(field)
		require.NoError(b, err)
		total += time.Duration(ticks) * tick
	}
	return total
}

// Housekeeping on 15,000 logs comes in bursts far larger than a monitor's load, so it is left out.
var servesRequests = regexp.MustCompile(`\((data-plane-kafk|group-coordinat)`)

// servingTime is the time that Kafka's network, handler and coordinator threads have used.
func servingTime(b *testing.B, pids []int) (total time.Duration) {
	for _, pid := range pids {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
		require.NoError(b, err)
		for _, thread := range threads {
			if stat, _ := os.ReadFile(thread + "/stat"); servesRequests.Match(stat) {
				// The scheduler's figure is in nanoseconds. Ticks would round each of many threads down.
				nanoseconds, err := strconv.ParseInt(strings.Fields(harness.ReadFile(b, thread+"/schedstat"))[0], 10, 64)
				require.NoError(b, err)
				total += time.Duration(nanoseconds)
			}
		}
	}
	return total
}

// peakMB is the most resident memory that the process has had.
func peakMB(b *testing.B, pid int) float64 {
	kilobytes, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(harness.ReadFile(b, fmt.Sprintf("/proc/%d/status", pid)))[1])
	require.NoError(b, err)
	return float64(kilobytes) * 1024 / 1e6
}

// scrape asks for gzip, as Prometheus does, and times the reply to its last byte.
// One that fails, or passes the limit, has no page.
func scrape(b *testing.B, url string) (took time.Duration, page func() string, err error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	require.NoError(b, err)
	request.Header.Set("Accept-Encoding", "gzip")
	start := time.Now()
	response, err := (&http.Client{Timeout: scrapeLimit}).Do(request)
	if err != nil {
		return time.Since(start), nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return time.Since(start), nil, cmp.Or(err, errors.New(response.Status))
	}
	return time.Since(start), func() string {
		if reader, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			body, _ = io.ReadAll(reader)
		}
		return string(body)
	}, nil
}

// mustScrape keeps a failure from passing for a quick answer.
func mustScrape(b *testing.B, url string) (time.Duration, func() string) {
	took, page, err := scrape(b, url)
	require.NoError(b, err)
	return took, page
}

func countSeries(page string) int {
	return strings.Count(page, "\n") - strings.Count("\n"+page, "\n#")
}

// value finds one series without parsing a page of millions.
func value(b *testing.B, page, series string) float64 {
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	number, err := strconv.ParseFloat(text, 64)
	require.NoError(b, err, series)
	return number
}

// fullPoll adds up the sources that a peer reads on every scrape, which we read side by side.
func fullPoll(b *testing.B, page string) (seconds float64) {
	for _, source := range []string{"metadata", "offsets"} {
		require.Positive(b, value(b, page, fmt.Sprintf("kafka_lookout_poll_success{source=%q}", source)))
		seconds += value(b, page, fmt.Sprintf("kafka_lookout_poll_duration_seconds{source=%q}", source))
	}
	return seconds
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// cycles scrapes once an interval. A scrape that takes longer delays the next.
func cycles(b *testing.B, url string, count int, interval time.Duration) (times []time.Duration, pages []func() string) {
	for range count {
		next := time.After(interval)
		took, page := mustScrape(b, url)
		times, pages = append(times, took), append(pages, page)
		<-next
	}
	return times, pages
}

func medianPoll(b *testing.B, pages []func() string) (ms float64) {
	var polls []float64
	for _, page := range pages {
		polls = append(polls, 1000*fullPoll(b, page()))
	}
	return median(polls)
}

// sweep scrapes at every phase of the daemon's cycle, so that some scrapes meet a poll.
func sweep(b *testing.B, url string, duration time.Duration) (times []time.Duration) {
	for range duration / sweepStep {
		took, _ := cycles(b, url, 1, sweepStep)
		times = append(times, took...)
	}
	return times
}

func reportScrapes(b *testing.B, prefix string, times []time.Duration) {
	b.ReportMetric(milliseconds(median(times)), prefix+"scrape-ms")
	b.ReportMetric(milliseconds(slices.Max(times)), prefix+"worst-scrape-ms")
}
