package collector

import (
	"cmp"
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

// An alert about a broker or a rack names at most so many topics.
const culpritsNamed = 5

func culpritMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_rack_loss_topic_partitions",
			Help:   "For the 5 topics that the rack's loss would hit most: partitions offline or refusing acks=all.",
			Traits: Replication,
			Hold:   badNews(rackLossIsKnown),
			Series: Series{Labels: []string{"rack", "topic"}, collect: collectRackCulprits},
		},
		{
			Name:   "kafka_broker_topic_leader_partitions",
			Help:   "For the 5 topics of which the broker leads the most, expendable ones aside: how many partitions.",
			Traits: Replication,
			Hold:   badNews(metadataIsRead),
			Series: topTopicsPerBroker(neededLeaders),
		},
		{
			Name:   "kafka_broker_topic_out_of_sync_replicas",
			Help:   "For the 5 topics with the most replicas out of sync on the broker: how many.",
			Traits: Replication,
			Hold:   badNews(metadataIsRead),
			Series: topTopicsPerBroker(func(_ *model.Topic, share model.Share) int64 { return int64(share.OutOfSync) }),
		},
		{
			Name:   "kafka_broker_topic_size_bytes",
			Help:   "For the 5 largest topics on the broker: their size there, going by each partition's largest replica.",
			Hold:   badNews(disksAreRead),
			Series: topTopicsPerBroker(func(_ *model.Topic, share model.Share) int64 { return share.Bytes }),
		},
	}
}

// culprit is a topic with how much it adds to some trouble.
type culprit struct {
	topic  string
	amount int64
}

// culprits keeps only the worst as it goes, worst first.
type culprits []culprit

func (c culprits) with(next culprit) culprits {
	if next.amount <= 0 || len(c) == culpritsNamed && next.amount <= c[culpritsNamed-1].amount {
		return c
	}
	place, _ := slices.BinarySearchFunc(c, next, func(a, b culprit) int {
		return cmp.Or(cmp.Compare(b.amount, a.amount), -1)
	})
	c = slices.Insert(c, place, next)
	return c[:min(len(c), culpritsNamed)]
}

// collectRackCulprits obeys no filter, like the counts that it explains.
func collectRackCulprits(v *View, out *sink) {
	losses := v.Selected.Losses.Value.Racks
	for _, rack := range slices.Sorted(maps.Keys(losses)) {
		var worst culprits
		for _, hit := range losses[rack].Topics {
			worst = worst.with(culprit{topic: hit.Topic, amount: int64(len(hit.Offline) + len(hit.Unwritable))})
		}
		for _, next := range worst {
			out.add(number(next.amount), text.Label(rack), text.Label(next.topic))
		}
	}
}

func neededLeaders(topic *model.Topic, share model.Share) int64 {
	if topic.Terms.Expendable {
		return 0
	}
	return int64(share.Leaders)
}

func topTopicsPerBroker(amountOf func(*model.Topic, model.Share) int64) Series {
	collect := func(v *View, out *sink) {
		worst := map[int32]culprits{}
		for _, topic := range v.Selected.Topics {
			for _, share := range topic.Shares {
				if amount := amountOf(topic, share); amount > 0 {
					worst[share.Broker] = worst[share.Broker].with(culprit{topic: topic.Label, amount: amount})
				}
			}
		}
		for _, broker := range slices.Sorted(maps.Keys(worst)) {
			for _, next := range worst[broker] {
				out.add(number(next.amount), idLabel(broker), next.topic)
			}
		}
	}
	return Series{Labels: []string{"broker", "topic"}, collect: collect}
}
