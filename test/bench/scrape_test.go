//go:build bench

package bench

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	scrapeLimit = 90 * time.Second
	sweepStep   = 100 * time.Millisecond
)

// scraped is one reply. It stays compressed until it is read, so that unpacking it disturbs no measurement.
type scraped struct {
	took time.Duration
	body []byte
}

func (s scraped) page(b *testing.B) string {
	reader, err := gzip.NewReader(bytes.NewReader(s.body))
	if err != nil {
		return string(s.body) // The server did not compress it.
	}

	page, err := io.ReadAll(reader)
	require.NoError(b, err)
	return string(page)
}

// scrape times a reply to its last byte. One that fails, or passes the limit, has a duration but no body.
func scrape(url string) (scraped, error) {
	start := time.Now()
	body, err := download(url)
	return scraped{took: time.Since(start), body: body}, err
}

// download asks for gzip, as Prometheus does.
func download(url string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "gzip")

	client := &http.Client{Timeout: scrapeLimit}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return body, nil
}

// mustScrape keeps a failure from passing for a quick answer.
func mustScrape(b *testing.B, url string) scraped {
	result, err := scrape(url)
	require.NoError(b, err)
	return result
}

// scrapeAndWait lasts one interval, or as long as the scrape if that is longer.
func scrapeAndWait(b *testing.B, url string, interval time.Duration) scraped {
	next := time.After(interval)
	result := mustScrape(b, url)
	<-next
	return result
}

// scrapeCycles scrapes once an interval.
func scrapeCycles(b *testing.B, url string, count int, interval time.Duration) []scraped {
	var scrapes []scraped
	for range count {
		scrapes = append(scrapes, scrapeAndWait(b, url, interval))
	}
	return scrapes
}

// sweep times scrapes at every phase of the daemon's cycle, so that some of them meet a poll.
func sweep(b *testing.B, url string, duration time.Duration) []time.Duration {
	var times []time.Duration
	for range duration / sweepStep {
		times = append(times, scrapeAndWait(b, url, sweepStep).took)
	}
	return times
}

func durations(scrapes []scraped) []time.Duration {
	var times []time.Duration
	for _, s := range scrapes {
		times = append(times, s.took)
	}
	return times
}

func reportScrapes(b *testing.B, prefix string, times []time.Duration) {
	b.ReportMetric(milliseconds(median(times)), prefix+"scrape-ms")
	b.ReportMetric(milliseconds(slices.Max(times)), prefix+"worst-scrape-ms")
}

func countSeries(page string) int {
	lines := strings.Count(page, "\n")
	comments := strings.Count("\n"+page, "\n#")
	return lines - comments
}

// seriesValue finds one series without parsing a page of millions.
func seriesValue(b *testing.B, page, series string) float64 {
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")

	value, err := strconv.ParseFloat(text, 64)
	require.NoError(b, err, series)
	return value
}

// fullPollSeconds adds up the sources that a peer reads on every scrape, which we read side by side.
func fullPollSeconds(b *testing.B, page string) float64 {
	seconds := 0.0
	for _, source := range []string{"metadata", "offsets"} {
		labels := fmt.Sprintf("{source=%q}", source)
		require.Positive(b, seriesValue(b, page, "kafka_lookout_poll_success"+labels))
		seconds += seriesValue(b, page, "kafka_lookout_poll_duration_seconds"+labels)
	}
	return seconds
}

func medianPollMilliseconds(b *testing.B, scrapes []scraped) float64 {
	var seconds []float64
	for _, s := range scrapes {
		seconds = append(seconds, fullPollSeconds(b, s.page(b)))
	}
	return 1000 * median(seconds)
}
