package chaos

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// cause is something wrong that has an alert.
type cause struct {
	since time.Time
	// wait is how long a daemon that has seen it may take to notify. It is 0 if no time is promised.
	wait time.Duration
}

// limits holds what is promised, which depends on how much a stage hastens the rules.
type limits struct {
	// detection is how long a watching daemon takes to see a crash, and warmUp to see again after trouble of its own.
	detection time.Duration
	warmUp    time.Duration
	// These waits run from then on.
	outage     time.Duration
	brokerDown time.Duration
	risk       time.Duration
	// resend is how long an Alertmanager that has lost its memory may lack an alert.
	resend       time.Duration
	faultLengths []time.Duration
}

// setUp gives broker 1 the only copy of the offsets, and the others a topic each.
func setUp(s harness.Stage) {
	s.CreateTopic(cluster.OffsetsTopic, simulator.Spread(2, 1, 1, 0), map[string]string{"cleanup.policy": "compact"})
	s.CreateTopic("only-on-2", [][]int32{{2}}, nil)
	s.CreateTopic("only-on-3", [][]int32{{3}}, nil)
	s.CreateTopic("replicated", [][]int32{{1, 2, 3}}, map[string]string{"min.insync.replicas": "2"})
}

// causes returns those that hold now, by name.
func (c *chaos) causes() map[string]cause {
	causes := map[string]cause{
		"KafkaInternalTopicLowReplication": {since: c.startedAt, wait: c.limits.risk},
		// These groups never recover. An outage may keep their alerts from firing, but must not end them.
		"KafkaConsumerStalled hung":   {since: c.startedAt},
		"KafkaConsumerStopped batch":  {since: c.startedAt},
		"KafkaConsumerLagging behind": {since: c.startedAt},
	}

	soleTopics := map[int32]string{1: cluster.OffsetsTopic, 2: "only-on-2", 3: "only-on-3"}
	for id, since := range c.downSince {
		causes[fmt.Sprint("KafkaBrokerDown ", id)] = cause{since: since, wait: c.limits.brokerDown}
		causes["writes to "+soleTopics[id]] = cause{since: since, wait: c.limits.outage}
		if id == 1 {
			causes["KafkaCoordinatorUnavailable"] = cause{since: since, wait: c.limits.outage}
		}
	}
	if len(c.downSince) == 2 {
		since := slices.MaxFunc(slices.Collect(maps.Values(c.downSince)), time.Time.Compare)
		causes["writes to replicated"] = cause{since: since, wait: c.limits.outage}
	}
	return causes
}

// causeOf names what an alert is about.
func causeOf(labels map[string]string) string {
	name := labels["alertname"]
	switch {
	case name == "KafkaPartitionsOffline", name == "KafkaUnderMinISR":
		return "writes to " + labels["topic"]
	case name == "KafkaBrokerDown":
		return name + " " + labels["broker"]
	case labels["consumergroup"] != "":
		return name + " " + labels["consumergroup"]
	default:
		return name
	}
}
