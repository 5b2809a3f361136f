package producer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// The severities of a finding, worst first.
const (
	Critical = "critical"
	Unknown  = "unknown"
	Warning  = "warning"
	Note     = "note"
)

// DefaultDetection is how long Kafka takes by default to notice a dead broker.
const DefaultDetection = 9 * time.Second

// After detection, a leader is elected and the client has to learn of it.
const electionTime = 2 * time.Second

// Finding is one thing that the audit has to say.
type Finding struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
}

// Conditions is what a producer has to ride out.
type Conditions struct {
	Detection, Restart time.Duration
	// Topics holds the live state of the topics that it writes to, if any were named.
	Topics []TopicState
}

// TopicState is what matters of a topic to its producers.
type TopicState struct {
	Name              string
	ReplicationFactor int
	MinISR            maybe.Of[int]
}

// Audit is the verdict on one application's producer.
type Audit struct {
	ClientVersion Version    `json:"client_version"`
	Starts        *bool      `json:"starts"`
	Settings      []*Setting `json:"settings"`
	// The windows are nil where they are unknown. Only acks=all is ever refused.
	WithoutLeader *Window   `json:"without_leader"`
	WhileRefused  *Window   `json:"while_refused"`
	Findings      []Finding `json:"findings"`
}

// NewAudit judges a client, and adds the findings from elsewhere.
func NewAudit(client *Client, conditions Conditions, others []Finding) *Audit {
	a := &Audit{ClientVersion: client.Version, Settings: client.Settings, Starts: new(true), Findings: append([]Finding{}, others...)}
	for _, setting := range client.Settings {
		if setting.explicit && setting.Value == "unknown" {
			a.Starts = nil
			a.add(Unknown, "unresolved", "%s (%s) holds a placeholder that has no value here. Set that variable and run this again.", setting.Name, setting.Origin)
		}
	}
	for _, refusal := range client.Refusals {
		a.Starts = new(false)
		a.add(Critical, "refuses-to-start", "The client would refuse to start: %s.", refusal)
	}
	a.judgeDurability(client, conditions.Topics)
	if policy, known := client.Policy(); known {
		a.judgeWindows(policy, conditions)
	}
	order := []string{Critical, Unknown, Warning, Note}
	slices.SortStableFunc(a.Findings, func(x, y Finding) int {
		return cmp.Compare(slices.Index(order, x.Severity), slices.Index(order, y.Severity))
	})
	return a
}

// Has reports whether there is a finding of this severity.
func (a *Audit) Has(severity string) bool {
	return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Severity == severity })
}

func (a *Audit) add(severity, code, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{severity, code, fmt.Sprintf(format, args...)})
}

func (a *Audit) judgeDurability(c *Client, topics []TopicState) {
	if c.silentlyOff != nil {
		a.add(Warning, "idempotence-off", "Idempotence is silently off, because of %s.", c.silentlyOff)
	}
	if c.is(Acks, 0) || c.is(Acks, 1) {
		a.add(Warning, "can-lose", "With %s, a record that looks delivered is lost if the leader dies before it is copied. Set acks=all.", c.get(Acks))
	}
	if c.is(Retries, 0) && !c.is(Acks, 0) {
		a.add(Warning, "no-retries", "With %s, a record in flight fails whenever a leader moves, even in an orderly restart.", c.get(Retries))
	}
	if c.is(Idempotence, 0) && !c.is(Acks, 0) && c.get(Retries).known && !c.is(Retries, 0) {
		harm := "duplicate and reorder"
		if c.is(MaxInFlight, 1) {
			harm = "duplicate"
		}
		a.add(Warning, "can-reorder", "Without idempotence, a retry can %s records. Set enable.idempotence=true.", harm)
	}
	for _, topic := range topics {
		switch {
		case topic.ReplicationFactor == 1:
			a.add(Warning, "can-lose", "%s has one replica, so even acks=all leaves a single copy. `kafka-lookout plan --topic` adds more.", topic.Name)
		case !topic.MinISR.Known:
			a.add(Unknown, "cluster", "min.insync.replicas of %s could not be read: grant DescribeConfigs on it.", topic.Name)
		case topic.MinISR.Value == 1 && c.is(Acks, AcksAll):
			a.add(Warning, "can-lose", "%s has min.insync.replicas=1, so acks=all may be acknowledged by a single replica. Use three replicas and a minimum of 2.", topic.Name)
		case topic.MinISR.Value >= topic.ReplicationFactor && c.is(Acks, AcksAll):
			a.add(Warning, "no-headroom", "%s needs all of its %d replicas in sync, so every broker restart refuses these writes.", topic.Name, topic.ReplicationFactor)
		}
	}
}

func (a *Audit) judgeWindows(policy Policy, conditions Conditions) {
	failover, restart := conditions.Detection+electionTime, conditions.Restart
	waitsForRestart := len(conditions.Topics) == 0 || slices.ContainsFunc(conditions.Topics, func(t TopicState) bool { return t.ReplicationFactor == 1 })
	a.WithoutLeader = new(policy.WithoutLeader())
	if window := a.WithoutLeader.Seconds; window < failover.Seconds() {
		a.add(Warning, "shorter-than-failover", "It waits %g s for a leader, and failing over from a crashed broker takes about %g s. Raise %s.", window, failover.Seconds(), DeliveryTimeout)
	} else if window < restart.Seconds() && waitsForRestart {
		a.add(Warning, "shorter-than-restart", "It waits %g s for a leader, less than a restart (%g s) of a partition's only replica. Raise %s.", window, restart.Seconds(), DeliveryTimeout)
	}
	if policy.Acks != AcksAll {
		return
	}
	a.WhileRefused = new(policy.WhileRefused())
	if window := a.WhileRefused; window.Seconds < restart.Seconds() {
		advice := "Raise " + DeliveryTimeout + "."
		if window.EndedBy == Retries {
			advice = "Remove retries, and let " + DeliveryTimeout + " end the attempts."
		}
		a.add(Warning, "shorter-than-restart", "Under min ISR it gives up after %g s, and a broker restart takes about %g s. %s", window.Seconds, restart.Seconds(), advice)
	}
}
