package producer

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// DefaultDetection is how long Kafka takes by default to notice a dead broker.
const DefaultDetection = 9 * time.Second

// After detection, a leader is elected and the client has to learn of it.
const electionTime = 2 * time.Second

// Conditions is what a producer has to survive.
type Conditions struct {
	// Detection is how long the cluster takes to notice a dead broker.
	Detection time.Duration
	// Restart is how long a broker takes to restart.
	Restart time.Duration
	// Topics holds the live state of the topics that it writes to, if any were named.
	Topics []TopicState
}

// mayHaveSingleReplica is true if a topic has one replica, or if the topics were not named.
func (c Conditions) mayHaveSingleReplica() bool {
	if len(c.Topics) == 0 {
		return true
	}
	return slices.ContainsFunc(c.Topics, func(topic TopicState) bool { return topic.ReplicationFactor == 1 })
}

// TopicState is what a producer's durability depends on in a topic.
type TopicState struct {
	Name              string
	ReplicationFactor int
	MinISR            maybe.Of[int]
}

// Audit is the verdict on one application's producer.
type Audit struct {
	ClientVersion Version          `json:"client_version"`
	Starts        maybe.Of[bool]   `json:"starts"`
	Settings      []*Setting       `json:"settings"`
	WithoutLeader maybe.Of[Window] `json:"without_leader"`
	// WhileRefused is known only with acks=all, because no other write is refused under min ISR.
	WhileRefused maybe.Of[Window] `json:"while_refused"`
	// Findings has the worst first.
	Findings []Finding `json:"findings"`
}

// NewAudit judges a client, and adds the findings from elsewhere.
func NewAudit(client *Client, conditions Conditions, others []Finding) *Audit {
	a := &Audit{
		ClientVersion: client.Version,
		Settings:      client.Settings,
		Findings:      append([]Finding{}, others...), // Never nil, so that JSON has a list.
	}

	a.judgeStartUp(client)
	a.judgeDurability(client)
	for _, topic := range conditions.Topics {
		a.judgeTopic(client, topic)
	}
	if policy := client.Policy(); policy.Known {
		a.judgeWithoutLeader(policy.Value, conditions)
		a.judgeWhileRefused(policy.Value, conditions)
	}

	sortWorstFirst(a.Findings)
	return a
}

// Has reports whether there is a finding of this severity.
func (a *Audit) Has(severity string) bool {
	return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Severity == severity })
}

func (a *Audit) add(severity, code, format string, args ...any) {
	a.Findings = append(a.Findings, newFinding(severity, code, format, args...))
}

func (a *Audit) judgeStartUp(client *Client) {
	a.Starts = maybe.Known(true)

	for _, setting := range client.Settings {
		if setting.explicit && setting.Value == unresolvedValue {
			const format = "%s (%s) holds a placeholder that has no value here. Set that variable and run this again."
			a.add(Unknown, "unresolved", format, setting.Name, setting.Origin)
			a.Starts = maybe.Of[bool]{}
		}
	}

	for _, refusal := range client.Refusals {
		a.add(Critical, "refuses-to-start", "The client would refuse to start: %s.", refusal)
		a.Starts = maybe.Known(false)
	}
}

func (a *Audit) judgeDurability(client *Client) {
	acks := client.get(Acks)
	retries := client.get(Retries)

	if cause := client.idempotenceDisabledBy; cause != nil {
		a.add(Warning, "idempotence-off", "Idempotence is silently off, because of %s.", cause)
	}

	if acks.is(0) || acks.is(1) {
		const format = "With %s, a record that looks delivered is lost if the leader dies before it is copied. " +
			"Set acks=all."
		a.add(Warning, "can-lose", format, acks)
	}

	// With acks=0 the client never hears of a failure, so it never retries.
	if acks.is(0) || !retries.number.Known {
		return
	}

	if retries.is(0) {
		const format = "With %s, a record in flight fails whenever a leader moves, even in an orderly restart."
		a.add(Warning, "no-retries", format, retries)
		return
	}

	if client.get(Idempotence).is(off) {
		harm := "duplicate and reorder"
		if client.get(MaxInFlight).is(1) {
			harm = "duplicate"
		}
		const format = "Without idempotence, a retry can %s records. Set enable.idempotence=true."
		a.add(Warning, "can-reorder", format, harm)
	}
}

func (a *Audit) judgeTopic(client *Client, topic TopicState) {
	acksAll := client.get(Acks).is(AcksAll)

	switch {
	case topic.ReplicationFactor == 1:
		const format = "%s has one replica, so even acks=all leaves a single copy. " +
			"`kafka-lookout plan --topic` adds more."
		a.add(Warning, "can-lose", format, topic.Name)

	case !topic.MinISR.Known:
		const format = "min.insync.replicas of %s could not be read: grant DescribeConfigs on it."
		a.add(Unknown, "cluster", format, topic.Name)

	case acksAll && topic.MinISR.Value == 1:
		const format = "%s has min.insync.replicas=1, so acks=all may be acknowledged by a single replica. " +
			"Use three replicas and a minimum of 2."
		a.add(Warning, "can-lose", format, topic.Name)

	case acksAll && topic.MinISR.Value >= topic.ReplicationFactor:
		const format = "%s needs all of its %d replicas in sync, so every broker restart refuses these writes."
		a.add(Warning, "no-headroom", format, topic.Name, topic.ReplicationFactor)
	}
}

func (a *Audit) judgeWithoutLeader(policy Policy, conditions Conditions) {
	window := policy.WithoutLeader()
	a.WithoutLeader = maybe.Known(window)

	failover := (conditions.Detection + electionTime).Seconds()
	restart := conditions.Restart.Seconds()

	switch {
	case window.Seconds < failover:
		const format = "It waits %g s for a leader, and failing over from a crashed broker takes about %g s. Raise %s."
		a.add(Warning, "shorter-than-failover", format, window.Seconds, failover, DeliveryTimeout)

	case window.Seconds < restart && conditions.mayHaveSingleReplica():
		const format = "It waits %g s for a leader, less than a restart (%g s) of a partition's only replica. Raise %s."
		a.add(Warning, "shorter-than-restart", format, window.Seconds, restart, DeliveryTimeout)
	}
}

func (a *Audit) judgeWhileRefused(policy Policy, conditions Conditions) {
	if policy.Acks != AcksAll {
		return
	}

	window := policy.WhileRefused()
	a.WhileRefused = maybe.Known(window)

	restart := conditions.Restart.Seconds()
	if window.Seconds >= restart {
		return
	}

	advice := "Raise " + DeliveryTimeout + "."
	if window.EndedBy == Retries {
		advice = "Remove retries, and let " + DeliveryTimeout + " end the attempts."
	}
	const format = "Under min ISR it gives up after %g s, and a broker restart takes about %g s. %s"
	a.add(Warning, "shorter-than-restart", format, window.Seconds, restart, advice)
}
