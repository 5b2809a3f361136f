package historytest

import (
	"fmt"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/maybe"
)

const (
	groupPrefix = "kafka_consumergroup_"
	// Values are exported with four decimals.
	rounding = 0.0001
)

// comparison holds one poll's report to the truth.
type comparison struct {
	*truth
	reported   report
	seen       *tally
	mismatches []mismatch
}

type mismatch struct {
	about subject
	text  string
}

func (c *comparison) compareAll() {
	for _, p := range c.positions {
		c.comparePosition(p)
	}

	for _, g := range c.groups {
		about := subject{group: g.name}
		c.compareCount(groupPrefix+"stopped_topics", about, c.stoppedTopics(g))
		c.compareCount(groupPrefix+"not_committing", about, span{}.counting(c.notCommitting(g)))
	}
	c.compareCount("kafka_idle_groups", subject{}, c.idleGroups())

	for _, t := range c.topics {
		c.compareTraffic(t)
	}
	c.compareAlerts()
}

func (c *comparison) compareTraffic(t *topic) {
	about := subject{topic: t.name}
	totals := c.written[t]
	written := float64(totals[len(totals)-1])
	watchedFor := c.now - c.startedAt

	// The counter may start anywhere, as long as it grows by what is written.
	const counter = "kafka_topic_written_offsets_total"
	if watchedFor == 0 {
		c.counterOffsets[t] = c.reported.value(counter, about).Value - written
	}
	c.compareCount(counter, about, point(written+c.counterOffsets[t]))

	rateExported := verdict{must: watchedFor > shortestWindow, may: true}
	c.compareValue("kafka_topic_written_offsets_per_second", about, c.writeRate(t), rateExported)
}

func (c *comparison) compareAlerts() {
	active := map[alertKey]alerts.Alert{}
	for _, alert := range c.reported.alerts {
		if alert.Class() != "consumer" || !alert.ResolvedAt.IsZero() {
			continue
		}
		about := subject{group: alert.Labels.Get("consumergroup"), topic: alert.Labels.Get("topic")}
		key := alertKey{name: alert.Name(), severity: alert.Severity(), subject: about}
		active[key] = alert

		// Any change of members leaves this one pending, for longer than a history lasts.
		afterDeploy := alert.Name() == "KafkaConsumerRebalancing" && alert.Pending()
		if c.alerts[key] == nil && !afterDeploy {
			c.fail(about, "%s is active without a cause", alert.Name())
		}
	}

	for key, expected := range c.alerts {
		alert, isActive := active[key]
		c.compareVerdict(key.name+" active", key.subject, expected.condition.or(expected.firing), isActive)
		c.compareVerdict(key.name+" firing", key.subject, expected.firing, isActive && alert.Firing())
	}
}

func (c *comparison) compareVerdict(name string, about subject, expected verdict, reported bool) {
	if expected.must == expected.may {
		c.seen.add(name, c.mayRead, expected.must)
	}
	if expected.must && !reported {
		c.fail(about, "%s: no, but it must be so", name)
	}
	if !expected.may && reported {
		c.fail(about, "%s: yes, but it cannot be so", name)
	}
}

// compareOnlyIf compares a verdict for which the documents give only a necessary condition.
func (c *comparison) compareOnlyIf(name string, about subject, possible, reported bool) {
	c.seen.add(name, c.mayRead, reported)
	if reported && !possible {
		c.fail(about, "%s: yes, but it cannot be so", name)
	}
}

// compareCount compares a series that may be left out at 0.
func (c *comparison) compareCount(name string, about subject, expected span) {
	value := c.reported.value(name, about).Or(0)
	c.compareVerdict(name+" above 0", about, expected.above(rounding).or(verdict{may: expected.high > 0}), value > 0)
	c.compareNumber(name, about, expected, maybe.Known(value))
}

// compareValue compares a series that is left out while its value is unknown.
func (c *comparison) compareValue(name string, about subject, expected span, exported verdict) {
	value := c.reported.value(name, about)
	if value.Known && !exported.may {
		c.fail(about, "%s is %.7g, but must be left out", name, value.Value)
		return
	}
	if !value.Known && exported.must {
		c.fail(about, "%s is left out, but must be %v", name, expected)
	}
	c.compareNumber(name, about, expected, value)
	c.seen.add(name+" exported above 0", c.mayRead, value.Value > 0)
}

func (c *comparison) compareNumber(name string, about subject, expected span, value maybe.Of[float64]) {
	if value.Known && !expected.widened(rounding).contains(value.Value) {
		c.fail(about, "%s is %.7g, but must be %v", name, value.Value, expected)
	}
}

func (c *comparison) fail(about subject, format string, args ...any) {
	c.mismatches = append(c.mismatches, mismatch{about: about, text: fmt.Sprintf(format, args...)})
}
