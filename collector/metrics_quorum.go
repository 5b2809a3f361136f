package collector

import "example.com/kafka-lookout/internal/cluster"

func quorumMetrics() []Metric {
	return []Metric{
		ofQuorum("kafka_quorum_available", "1 if an active controller answers, 0 if one used to and none does.",
			func(q *cluster.Quorum) (float64, bool) { return flag(q.Available), true }),
		ofQuorum("kafka_quorum_leader", "The active controller's node ID.",
			func(q *cluster.Quorum) (float64, bool) { return float64(q.Leader), q.Available }),
		ofQuorum("kafka_quorum_voters", "Controllers in the quorum.",
			func(q *cluster.Quorum) (float64, bool) { return float64(len(q.Voters)), q.Available }),
		ofQuorum("kafka_quorum_spare_voters", "How many more controllers can be lost before the quorum stops.",
			func(q *cluster.Quorum) (float64, bool) { return float64(q.Spare()), q.Available }),
		perVoter("kafka_quorum_voter_up", "1 if the controller is following the leader.",
			func(voter cluster.Voter) (float64, bool) { return flag(voter.Following), true }),
		perVoter("kafka_quorum_voter_lag", "Metadata records that the controller lacks.",
			func(voter cluster.Voter) (float64, bool) { return float64(voter.Lag), voter.Lag != cluster.Unknown }),
	}
}

func ofQuorum(name, help string, value func(*cluster.Quorum) (float64, bool)) Metric {
	return Metric{name, help, nil, live, func(v *View, out *series) {
		if v.Quorum != nil {
			if value, known := value(v.Quorum); known {
				out.add(value)
			}
		}
	}}
}

func perVoter(name, help string, value func(cluster.Voter) (float64, bool)) Metric {
	return Metric{name, help, []string{"voter"}, live, func(v *View, out *series) {
		if v.Quorum != nil {
			for _, voter := range v.Quorum.Voters {
				if value, known := value(voter); known {
					out.add(value, number(voter.ID))
				}
			}
		}
	}}
}
