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
