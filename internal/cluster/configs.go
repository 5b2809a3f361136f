package cluster

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// Configs holds the settings of every topic whose settings could be read.
type Configs struct {
	Topics map[string]TopicConfig
}

// StoreIn implements Reading.
func (c *Configs) StoreIn(readings *Readings) { readings.Configs = c }

// Topic returns a topic's settings. The receiver may be nil.
func (c *Configs) Topic(name string) maybe.Of[TopicConfig] {
	if c == nil {
		return maybe.Of[TopicConfig]{}
	}
	config, found := c.Topics[name]
	return maybe.If(found, config)
}

// TopicConfig is a topic's settings, whether its own or inherited.
type TopicConfig struct {
	// TopicID tells a topic from an earlier one of the same name.
	TopicID         [16]byte
	MinISR          int
	UncleanElection bool
	// UncleanInherited is set if that is only the asked broker's default. The active controller goes by its own.
	UncleanInherited bool
	// Deletes is false for a topic that is only compacted.
	Deletes bool
	// Tiered is set if older records may be in remote storage.
	Tiered bool
	// Retention and RetentionBytes are 0 where there is no limit.
	Retention      time.Duration
	RetentionBytes int64
}

// BrokerConfigs holds the cluster-wide settings that matter to groups.
type BrokerConfigs struct {
	OffsetsRetention maybe.Of[time.Duration]
}

// StoreIn implements Reading.
func (c *BrokerConfigs) StoreIn(readings *Readings) { readings.BrokerConfigs = c }
