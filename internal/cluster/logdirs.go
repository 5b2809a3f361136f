package cluster

import "example.com/kafka-lookout/internal/maybe"

// LogDirs is what the brokers have on disk.
type LogDirs struct {
	// Dirs is sorted by broker and path.
	Dirs []LogDir
	// Topics is empty unless every live broker answered, so that no sum falls for want of a term.
	Topics map[string]*TopicSize
}

// StoreIn implements Reading.
func (l *LogDirs) StoreIn(readings *Readings) { readings.LogDirs = l }

// Topic returns a topic's size, or nil if it is unknown. The receiver may be nil.
func (l *LogDirs) Topic(name string) *TopicSize {
	if l == nil {
		return nil
	}
	return l.Topics[name]
}

// LogDir is one directory of one broker.
type LogDir struct {
	Broker   int32
	Path     string
	Offline  bool
	LogBytes int64
	// TotalBytes and UsableBytes describe its volume, from Kafka 3.3.
	TotalBytes  maybe.Of[int64]
	UsableBytes maybe.Of[int64]
}

// TopicSize is a topic's bytes on disk.
type TopicSize struct {
	AllReplicas int64
	// Partitions holds the size of each one's largest replica.
	Partitions []int64
}

// PartitionBytes returns the size of a partition's largest replica. The receiver may be nil.
func (s *TopicSize) PartitionBytes(partition int32) maybe.Of[int64] {
	if s == nil || int(partition) >= len(s.Partitions) {
		return maybe.Of[int64]{}
	}
	return maybe.Known(s.Partitions[partition])
}
