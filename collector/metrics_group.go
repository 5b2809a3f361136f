package collector

import "example.com/kafka-lookout/internal/cluster"

func groupMetrics() []Metric {
	return []Metric{
		{
			Name: "kafka_consumergroup_info", Help: "Always 1, for each group that a broker lists.", Labels: []string{"consumergroup", "type", "state", "coordinator"},
			collect: func(v *View, out *series) {
				for i := range v.Groups {
					if g := &v.Groups[i]; g.Type != "" {
						out.add(1, g.Label, cluster.Label(g.Type), cluster.Label(g.State), number(g.Coordinator))
					}
				}
			},
		},
		perGroup("kafka_consumergroup_members", "Members of the group.", 0,
			func(g *GroupRollup) (float64, bool) { return float64(g.Members), g.Members != cluster.Unknown }),
		perGroup("kafka_consumergroup_coordinator_available", "0 while the group's offsets partition is leaderless or under min ISR.", 0,
			func(g *GroupRollup) (float64, bool) { return flag(g.Available), g.AvailabilityKnown }),
		perCommit("kafka_consumergroup_current_offset", "The committed offset.",
			func(p *Position, i int) (int64, bool) { return p.Commits[i].Offset, true }),
		perCommit("kafka_consumergroup_lag", "Offsets from the later of the commit and the log start to the high watermark. For a share group, the broker's own figure.",
			func(p *Position, i int) (int64, bool) { return p.topic.logs.Lag(p.TopicCommits, i) }),
		perPosition("kafka_consumergroup_current_offset_sum", "The committed offsets in the topic, added up.", 0,
			func(_ *View, p *Position) (sum float64, known bool) {
				for _, commit := range p.Commits {
					sum += float64(commit.Offset)
				}
				return sum, true
			}),
		perPosition("kafka_consumergroup_lag_sum", "Lag over the topic's committed partitions. Left out if any of them is unknown.", 0,
			func(_ *View, p *Position) (float64, bool) { return float64(p.Lag), p.LagKnown }),
	}
}

func perGroup(name, help string, traits Traits, value func(*GroupRollup) (float64, bool)) Metric {
	return Metric{name, help, []string{"consumergroup"}, traits, func(v *View, out *series) {
		for i := range v.Groups {
			if value, known := value(&v.Groups[i]); known {
				out.add(value, v.Groups[i].Label)
			}
		}
	}}
}

func perPosition(name, help string, traits Traits, value func(*View, *Position) (float64, bool)) Metric {
	return Metric{name, help, []string{"consumergroup", "topic"}, traits, func(v *View, out *series) {
		for group, position := range v.Positions {
			if value, known := value(v, position); known {
				out.add(value, group.Label, position.topic.Label)
			}
		}
	}}
}

func perCommit(name, help string, value func(*Position, int) (int64, bool)) Metric {
	return Metric{name, help, []string{"consumergroup", "topic", "partition"}, PerPartition, func(v *View, out *series) {
		for group, position := range v.Positions {
			for i, commit := range position.Commits {
				if value, known := value(position, i); known {
					out.add(float64(value), group.Label, position.topic.Label, number(commit.Partition))
				}
			}
		}
	}}
}

// Positions yields every group's position in every topic.
func (r *Rollups) Positions(yield func(*GroupRollup, *Position) bool) {
	for g := range r.Groups {
		for p := range r.Groups[g].Positions {
			if !yield(&r.Groups[g], &r.Groups[g].Positions[p]) {
				return
			}
		}
	}
}
