package collector

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func monitorMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_up",
			Help:   "1 if the last metadata poll succeeded.",
			Traits: live,
			Series: perCluster(func(v *View) value { return flag(v.Model.Source(model.MetadataSource).OK()) }),
		},
		{
			Name:   "kafka_lookout_recent_disconnections",
			Help:   "Separate times in the last 10 minutes that no broker answered for 10 seconds or more.",
			Traits: live | History,
			Series: perCluster(func(v *View) value { return number(v.Model.RecentSilences) }),
		},
		{
			Name:   "kafka_lookout_poll_success",
			Help:   "1 if the source's last poll read everything that it asked for.",
			Traits: live,
			Series: perSource(func(s model.Source) value { return maybeFlag(maybe.If(!s.Unsupported, s.OK())) }),
		},
		{
			Name:   "kafka_lookout_poll_supported",
			Help:   "0 if the brokers lack the source's API.",
			Traits: live,
			Series: perSource(func(s model.Source) value { return flag(!s.Unsupported) }),
		},
		{
			Name:   "kafka_lookout_poll_duration_seconds",
			Help:   "How long the source's last poll took.",
			Traits: live,
			Series: perSource(func(s model.Source) value { return maybe.Known(s.Duration.Seconds()) }),
		},
		{
			Name:   "kafka_lookout_poll_last_success_timestamp_seconds",
			Help:   "When the source was last read in full.",
			Traits: live,
			Series: perSource(func(s model.Source) value {
				return maybe.If(s.LastSuccess.Known, float64(s.LastSuccess.Value.UnixMilli())/1000)
			}),
		},
		{
			Name:   "kafka_lookout_requests_total",
			Help:   "Requests sent to Kafka.",
			Traits: live | Counter,
			Series: Series{Labels: []string{"api"}, collect: collectRequests},
		},
		{
			Name:   "kafka_tls_certificate_start_timestamp_seconds",
			Help:   "When the certificate became valid.",
			Traits: live,
			Series: perCertificate(func(c cluster.Validity) value { return number(c.From.Unix()) }),
		},
		{
			Name:   "kafka_tls_certificate_expiry_timestamp_seconds",
			Help:   "When our own certificate, or the first in a broker's chain, expires.",
			Traits: live,
			Series: perCertificate(func(c cluster.Validity) value { return number(c.Until.Unix()) }),
		},
		{
			Name:   "kafka_lookout_internal_topics_hidden",
			Help:   "1 if there are groups but __consumer_offsets cannot be seen.",
			Hold:   badNews(groupsAreListed),
			Series: perCluster(func(v *View) value { return maybeFlag(v.Model.InternalTopicsHidden) }),
		},
		{
			Name:   "kafka_lookout_unseen_offsets_partitions",
			Help:   "Offsets partitions whose groups have never been listed to us.",
			Hold:   slowFact(groupsAreListed),
			Series: perCluster(func(v *View) value { return maybeNumber(v.Model.UnlistedOffsetsPartitions) }),
		},
		{
			Name:   "kafka_lookout_unknown_waits",
			Help:   "Pairs of a group and a topic whose lag in seconds is still being searched for. Left out at 0.",
			Traits: History,
			Hold:   badNews(groupsAreListed),
			Series: perCluster(func(v *View) value { return unlessZero(v.Model.UnresolvedPositions) }),
		},
		{
			Name: "kafka_lookout_reassignments_unknown",
			Help: "1 while the controller does not say which out-of-sync replicas are being added. " +
				"They then count as out of sync.",
			Series: perCluster(func(v *View) value { return flag(v.Model.Topology.ReassignmentsUnanswered) }),
		},
	}
}

func perSource(read func(model.Source) value) Series {
	collect := func(v *View, out *sink) {
		for _, source := range v.Model.Sources {
			if source.Tried {
				out.add(read(source), source.Name)
			}
		}
	}
	return Series{Labels: []string{"source"}, collect: collect}
}

func perCertificate(read func(cluster.Validity) value) Series {
	collect := func(v *View, out *sink) {
		for _, holder := range slices.Sorted(maps.Keys(v.Model.Certificates)) {
			out.add(read(v.Model.Certificates[holder]), holder)
		}
	}
	return Series{Labels: []string{"holder"}, collect: collect}
}

func collectRequests(v *View, out *sink) {
	for _, api := range slices.Sorted(maps.Keys(v.Model.Requests)) {
		out.add(number(v.Model.Requests[api]), api)
	}
}
