//go:build e2e

package test

import (
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/producer"
	"example.com/kafka-lookout/test/harness"
)

// producerChoices lists values to try for each setting. The bad ones come last.
var producerChoices = []struct {
	name   string
	values []string
}{
	{name: "acks", values: []string{"all", "-1", "1", "0", "all ", "ALL", "2"}},
	{name: "retries", values: []string{"0", "1", "10", "2147483647", "+3", "2147483648", "-1"}},
	{name: "retry.backoff.ms", values: []string{"0", "100", "1000", "2000", "50", "1s"}},
	{name: "retry.backoff.max.ms", values: []string{"0", "500", "1000", "5000"}},
	{name: "linger.ms", values: []string{"0", "5", "100", "100000", "2147483647", "1.5"}},
	{name: "request.timeout.ms", values: []string{"0", "2000", "30000", "119995", "120000", "2147483647"}},
	{name: "delivery.timeout.ms", values: []string{"5000", "30000", "30005", "120000", "300000", "2147483647", ""}},
	{name: "max.in.flight.requests.per.connection", values: []string{"1", "5", "6", "2", "0"}},
	{name: "enable.idempotence", values: []string{"true", "false", "TRUE", "False", "yes"}},
	{name: "transactional.id", values: []string{"orders-1", "orders-2", ""}},
}

// randomProducerSettings sets about a third of the settings.
func randomProducerSettings(random *rand.Rand) string {
	text := ""
	for _, choice := range producerChoices {
		draw := random.IntN(3)
		if draw != 0 {
			continue
		}

		// The smaller of two draws favours the good values.
		count := len(choice.values)
		index := min(random.IntN(count), random.IntN(2*count))
		text += choice.name + "=" + choice.values[index] + "\n"
	}
	return text
}

func TestRealAuditEqualsTheJavaClient(t *testing.T) {
	// The Java producer connects as soon as it is constructed, so it is given a port that never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()

	random := rand.New(rand.NewPCG(1, 2))
	paths := make([]string, 600)
	for i := range paths {
		text := "bootstrap.servers=" + silent.Addr().String() + "\n" + randomProducerSettings(random)
		paths[i] = harness.WriteFile(t, "producer.properties", text)
	}

	for _, release := range append(oldReleases(), harness.Latest) {
		requireAuditEqualsRelease(t, release, paths)
	}
}

var longestTimeout = regexp.MustCompile(`(linger|request.timeout).ms=2147483647`)

// refusedByClient is what Construct.java prints for a file from which no producer can be constructed.
const refusedByClient = "refuses"

func requireAuditEqualsRelease(t *testing.T, release harness.Release, paths []string) {
	args := append([]string{"testdata/Construct.java"}, paths...)
	javaLines := strings.Split(harness.MustRun(t, release.Java(t, "", args...)), "\n")
	require.Len(t, javaLines, len(paths)+1)

	var compared, refused int
	for i, path := range paths {
		text := harness.ReadFile(t, path)
		// Early clients overflow when they add up time-outs of 24 days, and then skip their own check.
		if !release.AtLeast("2.8") && longestTimeout.MatchString(text) {
			continue
		}

		ours := auditedSettings(t, release, path)
		require.Equal(t, javaLines[i], ours, "%s with\n%s", release, text)
		compared++
		if ours == refusedByClient {
			refused++
		}
	}

	t.Logf("kafka-clients %s: %d configurations agree, of which it refuses %d.", release, compared, refused)
	assert.GreaterOrEqual(t, compared, 500)
	assert.InDelta(t, 0.5, float64(refused)/float64(len(paths)), 0.35)
}

// auditedSettings returns the settings that the audit finds in effect, as Construct.java would print them.
func auditedSettings(t *testing.T, release harness.Release, path string) string {
	application, err := producer.Load([]string{path}, nil, os.LookupEnv)
	require.NoError(t, err)
	client := producer.NewClient(application.Values, producer.Version(release))
	if len(client.Refusals) > 0 {
		return refusedByClient
	}

	var pairs []string
	for _, setting := range client.Settings {
		switch setting.Name {
		case producer.RetryBackoffMax, producer.MaxInFlight, producer.TransactionalID:
			// Construct.java does not print these.
		default:
			pairs = append(pairs, setting.Name+"="+setting.Value)
		}
	}
	return strings.Join(pairs, " ")
}
