package collector

import (
	"maps"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

func monitorMetrics() []Metric {
	return []Metric{
		{
			Name: "kafka_up", Help: "1 if the last metadata poll succeeded.", Traits: live,
			collect: func(v *View, out *series) { out.add(flag(v.Source(cluster.SourceMetadata).OK())) },
		},
		perSource("kafka_lookout_poll_success", "1 if the source's last poll read everything that it asked for.",
			func(s cluster.Source) (float64, bool) { return flag(s.OK()), !s.Unsupported }),
		perSource("kafka_lookout_poll_supported", "0 if the brokers lack the source's API.",
			func(s cluster.Source) (float64, bool) { return flag(!s.Unsupported), true }),
		perSource("kafka_lookout_poll_duration_seconds", "How long the source's last poll took.",
			func(s cluster.Source) (float64, bool) { return s.Duration.Seconds(), true }),
		perSource("kafka_lookout_poll_last_success_timestamp_seconds", "When the source was last read in full.",
			func(s cluster.Source) (float64, bool) {
				return float64(s.LastSuccess.UnixMilli()) / 1000, !s.LastSuccess.IsZero()
			}),
		{
			Name: "kafka_lookout_requests_total", Help: "Requests sent to Kafka.", Labels: []string{"api"}, Traits: live | Counter,
			collect: func(v *View, out *series) {
				for _, api := range slices.Sorted(maps.Keys(v.Requests)) {
					out.add(float64(v.Requests[api]), api)
				}
			},
		},
		perCertificate("kafka_tls_certificate_start_timestamp_seconds", "When the certificate became valid.",
			func(validity cluster.Validity) time.Time { return validity.From }),
		perCertificate("kafka_tls_certificate_expiry_timestamp_seconds", "When our own certificate, or the first in a broker's chain, expires.",
			func(validity cluster.Validity) time.Time { return validity.Until }),
		fromOffsets("kafka_lookout_internal_topics_hidden", "1 if there are groups but __consumer_offsets cannot be seen.",
			func(v *View) float64 { return flag(v.InternalTopicsHidden()) }),
		fromOffsets("kafka_lookout_unseen_offsets_partitions", "Offsets partitions whose groups have not been listed since this process started.",
			func(v *View) float64 { return float64(len(v.Offsets.Unseen)) }),
		{
			Name: "kafka_lookout_unknown_waits", Help: "Pairs of a group and a topic whose lag in seconds is still being searched for. Left out at 0.", Traits: History,
			collect: func(v *View, out *series) {
				if v.Offsets != nil && v.Offsets.UnknownWaits > 0 {
					out.add(float64(v.Offsets.UnknownWaits))
				}
			},
		},
		{
			Name: "kafka_lookout_reassignments_unknown", Help: "1 while the controller does not say which out-of-sync replicas are being added. They then count as out of sync.",
			collect: func(v *View, out *series) { out.add(flag(v.Topology.MovesUnknown)) },
		},
	}
}

func perSource(name, help string, value func(cluster.Source) (float64, bool)) Metric {
	return Metric{name, help, []string{"source"}, live, func(v *View, out *series) {
		for _, source := range v.Sources {
			if value, known := value(source); known && source.Tried {
				out.add(value, source.Name)
			}
		}
	}}
}

func fromOffsets(name, help string, value func(*View) float64) Metric {
	return Metric{Name: name, Help: help, collect: func(v *View, out *series) {
		if v.Offsets != nil {
			out.add(value(v))
		}
	}}
}

func perCertificate(name, help string, moment func(cluster.Validity) time.Time) Metric {
	return Metric{name, help, []string{"holder"}, live, func(v *View, out *series) {
		for _, holder := range slices.Sorted(maps.Keys(v.Certificates)) {
			out.add(float64(moment(v.Certificates[holder]).Unix()), holder)
		}
	}}
}
