package producer

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/maybe"
)

// clientWith takes settings such as "acks=1 retries=0".
func clientWith(settings string, version Version) *Client {
	values := map[string]Value{}
	for setting := range strings.FieldsSeq(settings) {
		name, text, _ := strings.Cut(setting, "=")
		values[name] = Value{Text: text}
	}
	return NewClient(values, version)
}

func findingCodes(audit *Audit) []string {
	var codes []string
	for _, finding := range audit.Findings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func TestWindows(t *testing.T) {
	cases := []struct {
		settings string
		version  Version
		seconds  float64
		endedBy  string
	}{
		{settings: "retries=0", version: Latest, seconds: 0.005, endedBy: Retries},
		{settings: "retries=10", version: Latest, seconds: 7.505, endedBy: Retries},
		{settings: "retries=10", version: "3.6", seconds: 1, endedBy: Retries},
		{settings: "retries=10 retry.backoff.ms=1000", version: Latest, seconds: 10.005, endedBy: Retries},
		{settings: "retries=10 retry.backoff.ms=2000", version: Latest, seconds: 10.005, endedBy: Retries},
		{settings: "retries=10 retry.backoff.ms=2000", version: "3.6", seconds: 20, endedBy: Retries},
		{settings: "retry.backoff.ms=0", version: Latest, seconds: 120, endedBy: DeliveryTimeout},
		{settings: "request.timeout.ms=200000", version: "3.9", seconds: 200, endedBy: DeliveryTimeout},
	}
	for _, c := range cases {
		policy := clientWith(c.settings, c.version).Policy()
		require.True(t, policy.Known)

		want := Window{Seconds: c.seconds, EndedBy: c.endedBy}
		assert.Equal(t, want, policy.Value.WhileRefused(), "%+v", c)
		assert.Equal(t, DeliveryTimeout, policy.Value.WithoutLeader().EndedBy)
	}
}

func TestFindings(t *testing.T) {
	topic := func(replicas, minISR int) []TopicState {
		return []TopicState{{Name: "orders", ReplicationFactor: replicas, MinISR: maybe.Known(minISR)}}
	}
	cases := []struct {
		settings string
		version  Version
		topics   []TopicState
		codes    []string
	}{
		{version: Latest, topics: topic(3, 2), codes: nil},
		{version: Latest, topics: topic(3, 1), codes: []string{"can-lose"}},
		{version: Latest, topics: topic(1, 1), codes: []string{"can-lose"}},
		{version: Latest, topics: topic(2, 2), codes: []string{"no-headroom"}},
		{version: "3.1.0", codes: []string{"can-reorder"}},
		{settings: "acks=1", version: Latest, codes: []string{"idempotence-off", "can-lose", "can-reorder"}},
		{settings: "delivery.timeout.ms=30000", version: Latest, codes: []string{"refuses-to-start"}},
		{
			settings: "delivery.timeout.ms=30000",
			version:  "3.9",
			topics:   topic(3, 2),
			codes:    []string{"shorter-than-restart"},
		},
		{
			settings: "delivery.timeout.ms=5000 request.timeout.ms=2000",
			version:  Latest,
			codes:    []string{"shorter-than-failover", "shorter-than-restart"},
		},
	}
	for _, c := range cases {
		conditions := Conditions{Detection: DefaultDetection, Restart: time.Minute, Topics: c.topics}
		audit := NewAudit(clientWith(c.settings, c.version), conditions, nil)
		assert.Equal(t, c.codes, findingCodes(audit), "%+v", c)
	}
}
