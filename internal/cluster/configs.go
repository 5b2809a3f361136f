package cluster

import "time"

// Configs holds the settings of every topic whose settings could be read.
type Configs struct {
	Topics map[string]TopicConfig
}

// TopicConfig is a topic's settings, whether its own or inherited.
type TopicConfig struct {
	// TopicID tells a topic from an earlier one of the same name.
	TopicID         [16]byte
	MinISR          int
	UncleanElection bool
	// Deletes is false for a topic that is only compacted. The limits are 0 where none applies.
	Deletes        bool
	Retention      time.Duration
	RetentionBytes int64
}

// Topic returns a topic's settings. The receiver may be nil.
func (c *Configs) Topic(name string) (TopicConfig, bool) {
	if c == nil {
		return TopicConfig{}, false
	}
	config, ok := c.Topics[name]
	return config, ok
}

// MinISR is how many in-sync replicas the partition needs to accept acks=all.
// Replicas that are still being added count, as they do in the broker.
func (t *Topology) MinISR(p *Partition, config TopicConfig) int {
	if t.CapsMinISR {
		return min(config.MinISR, len(p.Replicas))
	}
	return config.MinISR
}
