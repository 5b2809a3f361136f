package collector

import (
	"math"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func trafficMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_topic_written_offsets_total",
			Help:   "Offsets written to the topic since we first saw it. Transaction markers count.",
			Traits: History | Counter,
			Series: perTopic(func(t *model.Topic) value { return maybeNumber(t.Traffic.Written) }),
		},
		{
			Name:   "kafka_topic_written_offsets_per_second",
			Help:   "The topic's write rate over the last 2.5 to 5 minutes.",
			Traits: History,
			Series: perTopic(func(t *model.Topic) value { return rounded(t.Traffic.PerSecond) }),
		},
		{
			Name:   "kafka_topic_write_skew_ratio",
			Help:   "The busiest partition's write rate over the mean. Left out without writes, or with one partition.",
			Traits: History,
			Series: perTopic(func(t *model.Topic) value { return rounded(t.Traffic.Skew) }),
		},
		{
			Name:   "kafka_consumergroup_committed_offsets_per_second",
			Help:   "How quickly the commits moved over the last 2.5 to 5 minutes. Left out for an idle group.",
			Traits: History,
			Series: perPosition(func(p *model.Position) value { return rounded(p.CommittedPerSecond()) }),
		},
		{
			Name: "kafka_consumergroup_catch_up_seconds",
			Help: "For a running group over 45 seconds behind: how long it needs at these rates, " +
				"or +Inf if it will never catch up.",
			Traits: History,
			Series: perPosition(func(p *model.Position) value { return rounded(p.SecondsToCatchUp()) }),
		},
	}
}

// rounded keeps four decimals, as more would only make the page longer.
func rounded(v value) value { return maybe.If(v.Known, math.Round(v.Value*1e4)/1e4) }
