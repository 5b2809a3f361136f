package collector

import (
	"slices"
	"strconv"
	"time"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func policyMetrics() []Metric {
	return slices.Concat(policyFileMetrics(), groupTermsMetrics(), topicTermsMetrics())
}

func groupTermsMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_consumergroup_owner_info",
			Help:   "Always 1, for each group that the policy gives an owner.",
			Hold:   slowFact(groupIsKnown),
			Series: Series{Labels: []string{"consumergroup", "owner"}, collect: collectGroupOwners},
		},
		{
			Name:   "kafka_consumergroup_ignored",
			Help:   "1 if the policy drops the group's alerts. Left out otherwise.",
			Hold:   slowFact(groupIsKnown),
			Series: perGroupWithTerms(func(g *model.Group) value { return onlyIf(g.Terms.Ignore) }),
		},
		{
			Name: "kafka_consumergroup_max_lag_seconds",
			Help: "The objective of a group whose entry sets max_lag or page.",
			Hold: slowFact(groupIsKnown),
			Series: perGroupWithTerms(func(g *model.Group) value {
				return seconds(maybe.If(g.HasOwnObjective(), g.MaxLag()))
			}),
		},
		{
			Name:   "kafka_consumergroup_default_max_lag_seconds",
			Help:   "The max_lag of all other groups.",
			Traits: live,
			Series: perCluster(func(v *View) value { return maybe.Known(v.Model.Policy.DefaultMaxLag().Seconds()) }),
		},
		{
			Name:   "kafka_consumergroup_judged_by_objective",
			Help:   "1 if a group with an objective is stalled, stopped or overdue, so that only the objective decides.",
			Hold:   badNews(progressIsRead),
			Series: Series{Labels: []string{"consumergroup"}, collect: collectJudged},
		},
		{
			Name:   "kafka_consumergroup_overdue_seconds",
			Help:   "The lag of a group that runs or has an objective, while it is over its max_lag.",
			Hold:   badNews(progressIsRead),
			Series: perPosition(func(p *model.Position) value { return seconds(p.Overdue()) }),
		},
		missedObjectiveMetric(),
	}
}

func topicTermsMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_topic_owner_info",
			Help:   "Always 1, for each topic that the policy gives an owner.",
			Hold:   slowFact(metadataIsRead),
			Series: Series{Labels: []string{"topic", "owner"}, collect: collectTopicOwners},
		},
		{
			Name:   "kafka_topic_ignored",
			Help:   "1 if the policy drops the topic's alerts. Left out otherwise.",
			Hold:   slowFact(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return onlyIf(t.Terms.Ignore) }),
		},
		{
			Name:   "kafka_topic_expendable",
			Help:   "1 if the policy calls the topic expendable. Left out otherwise.",
			Hold:   slowFact(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return onlyIf(t.Terms.Expendable) }),
		},
		{
			Name:   "kafka_broker_expendable",
			Help:   "1 if the broker holds replicas of expendable topics, and of no others. Left out otherwise.",
			Hold:   slowFact(metadataIsRead),
			Series: perBroker(func(b *model.Broker) value { return onlyIf(b.Load.IsExpendable()) }),
		},
		{
			Name:   "kafka_broker_expendable_leader_partitions",
			Help:   "Partitions of expendable topics that the broker leads. Left out at 0.",
			Traits: Replication,
			Hold:   slowFact(metadataIsRead),
			Series: perBroker(func(b *model.Broker) value { return unlessZero(b.Load.ExpendableLeaders) }),
		},
		{
			Name: "kafka_topic_max_silence_seconds",
			Help: "How long the topic may go without a write. Left out if the policy does not say.",
			Series: perTopic(
				func(t *model.Topic) value { return seconds(ifWatched(t, maybe.Known(t.Terms.MaxSilence))) },
			),
		},
		{
			Name:   "kafka_topic_silence_seconds",
			Help:   "For those topics: how long we have seen no write while Kafka would have taken one.",
			Traits: History,
			Series: perTopic(func(t *model.Topic) value { return seconds(ifWatched(t, t.Traffic.Silence)) }),
		},
		{
			Name:   "kafka_topic_overdue_silence_seconds",
			Help:   "The same, while it is over max_silence. The page label is true or false.",
			Traits: History,
			Hold:   badNews(writesAreRead),
			Series: Series{Labels: []string{"topic", "owner", "page"}, collect: collectSilentTopics},
		},
		{
			Name:   "kafka_topic_outage_owner_info",
			Help:   "Always 1, for each owner of a topic that is offline or under min ISR, and of a group that this hits.",
			Hold:   slowFact(settingsAreRead),
			Series: Series{Labels: []string{"topic", "owner"}, collect: collectOwnersHit},
		},
	}
}

// perGroupWithTerms spares a cluster without a policy the walk over its groups.
func perGroupWithTerms(read func(*model.Group) value) Series {
	collect := func(v *View, out *sink) {
		for _, group := range v.Selected.groupsWithTerms {
			out.add(read(group), group.Label)
		}
	}
	return Series{Labels: []string{"consumergroup"}, collect: collect}
}

func collectGroupOwners(v *View, out *sink) {
	for _, group := range v.Selected.groupsWithTerms {
		out.add(onlyIf(group.Terms.Owner != ""), group.Label, group.Terms.Owner)
	}
	for _, lost := range v.Model.LostOffsets {
		if lost.OwnerIfGone != "" && v.options.Groups.allows(lost.Group) {
			out.add(number(1), lost.Label, lost.OwnerIfGone)
		}
	}
}

func collectTopicOwners(v *View, out *sink) {
	for _, topic := range v.Selected.Topics {
		out.add(onlyIf(topic.Terms.Owner != ""), topic.Label, topic.Terms.Owner)
	}
}

func ifWatched(topic *model.Topic, duration maybe.Of[time.Duration]) maybe.Of[time.Duration] {
	return maybe.If(topic.Terms.MaxSilence > 0 && duration.Known, duration.Value)
}

func collectSilentTopics(v *View, out *sink) {
	for _, topic := range v.Selected.Topics {
		terms := topic.Terms
		silence := ifWatched(topic, topic.Traffic.Silence)
		if silence.Known && silence.Value > terms.MaxSilence && !terms.Ignore {
			out.add(seconds(silence), topic.Label, terms.Owner, strconv.FormatBool(terms.Page && !terms.Expendable))
		}
	}
}

func collectOwnersHit(v *View, out *sink) {
	owners := v.Selected.ownersHit()
	for _, topic := range v.Selected.Topics {
		for _, owner := range owners[topic.Label] {
			out.add(number(1), topic.Label, owner)
		}
	}
}
