package poll

import "example.com/kafka-lookout/internal/kafka"

// newSources lists every source. The metadata comes first, as the others build on it.
func (p *Poller) newSources(client *kafka.Client) []source {
	pool := func() *kafka.Pool { return p.keep(client.NewPool()) }
	patientPool := func() *kafka.Pool { return p.keep(client.NewPatientPool()) }
	brokers := p.liveness

	fast := p.options.MetadataInterval
	medium := p.options.OffsetsInterval
	slow := p.options.ConfigInterval

	return []source{
		&metadataSource{kafka: pool(), interval: fast, bootstrap: p.options.Bootstrap},
		&pingSource{kafka: pool(), interval: fast, brokers: brokers},
		&configSource{kafka: patientPool(), interval: slow, brokers: brokers},
		&offsetSource{
			kafka:    pool(),
			searcher: patientPool(),
			search:   p.options.Search,
			interval: medium,
			brokers:  brokers,
			settings: p.options.Settings,
			refresh:  p.refreshTopology,
		},
		&aclSource{kafka: pool(), interval: slow, brokers: brokers},
		&quorumSource{kafka: pool(), interval: medium, brokers: brokers},
		&logDirSource{kafka: patientPool(), interval: slow, brokers: brokers},
		&transactionSource{kafka: pool(), interval: medium, brokers: brokers},
		&followerSource{kafka: pool(), interval: medium, brokers: brokers},
		&brokerConfigSource{kafka: pool(), interval: slow, brokers: brokers},
		&electionSource{kafka: pool(), interval: medium, brokers: brokers},
	}
}

// keep puts a pool in the poller's care, which closes its connections when they are no longer needed.
func (p *Poller) keep(pool *kafka.Pool) *kafka.Pool {
	p.pools = append(p.pools, pool)
	return pool
}
