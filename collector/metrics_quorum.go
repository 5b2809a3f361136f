package collector

import "example.com/kafka-lookout/internal/cluster"

func quorumMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_quorum_available",
			Help:   "1 if the controllers have a quorum, 0 if brokers answer but no controller does and no metadata reaches them.",
			Traits: live,
			Hold:   Hold{keeps: isZero, until: quorumIsRead},
			Series: perCluster(func(v *View) value { return maybeFlag(v.Model.Quorum.Available) }),
		},
		{
			Name:   "kafka_quorum_leader",
			Help:   "The active controller's node ID.",
			Traits: live,
			Series: perCluster(func(v *View) value { return maybeNumber(v.Model.Quorum.Leader) }),
		},
		{
			Name:   "kafka_quorum_voters",
			Help:   "Controllers in the quorum.",
			Traits: live,
			Hold:   slowFact(votersAreRead),
			Series: perCluster(func(v *View) value { return unlessZero(len(v.Model.Quorum.Voters)) }),
		},
		{
			Name:   "kafka_quorum_spare_voters",
			Help:   "How many more controllers can be lost before the quorum stops.",
			Traits: live,
			Hold:   Hold{keeps: isZero, until: votersAreRead},
			Series: perCluster(func(v *View) value { return maybeNumber(v.Model.Quorum.SpareVoters) }),
		},
		{
			Name:   "kafka_quorum_voter_up",
			Help:   "1 if the controller is following the leader.",
			Traits: live,
			Series: perVoter(func(voter cluster.Voter) value { return flag(voter.Following) }),
		},
		{
			Name:   "kafka_quorum_voter_lag",
			Help:   "Metadata records that the controller lacks.",
			Traits: live,
			Series: perVoter(func(voter cluster.Voter) value { return maybeNumber(voter.Lag) }),
		},
	}
}

func perVoter(read func(cluster.Voter) value) Series {
	collect := func(v *View, out *sink) {
		for _, voter := range v.Model.Quorum.Voters {
			out.add(read(voter), idLabel(voter.ID))
		}
	}
	return Series{Labels: []string{"voter"}, collect: collect}
}
