package collector

func lostOffsetMetrics() []Metric {
	return []Metric{
		{
			Name: "kafka_consumergroup_offsets_lost",
			Help: "1 if the group's commits vanished because __consumer_offsets lost them, and are not back. " +
				"Left out otherwise.",
			Traits: History,
			Hold:   badNews(groupsAreListed),
			Series: Series{Labels: []string{"consumergroup", "cause"}, collect: collectLostOffsets},
		},
	}
}

func collectLostOffsets(v *View, out *sink) {
	for _, lost := range v.Model.LostOffsets {
		if v.options.Groups.allows(lost.Group) {
			out.add(number(1), lost.Label, string(lost.Cause))
		}
	}
}
