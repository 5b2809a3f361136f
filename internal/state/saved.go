package state

import (
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

const memoryFile = "memory"

// gob finds fields by name, so adding one needs no new version. Renaming one, or changing its type or meaning, does.
var memoryFormat = Format{Kind: "memory", Version: 1, MaxSize: 1 << 30}

// saved is the content of a memory file.
type saved struct {
	At     time.Time
	Memory history.Memory
	Alerts alerts.Saved
	Held   []collector.SavedMetric
}

// head is the first gob value in the file.
type head struct {
	SavedAt history.Time
	// Memory lacks what the parts have.
	Memory      history.Memory
	EvaluatedAt int64
}

// part is each later value. gob holds a whole value in memory, so the long lists come a little at a time.
type part struct {
	// Packed has the lists that these three lack, in this order.
	Topics    []keyedTopic
	ISRTopics []cluster.TopicKey
	Groups    []history.Group
	Packed    []byte

	Alerts []alerts.SavedAlert
	Held   []collector.SavedMetric
	// Last marks the end.
	Last bool
}

type keyedTopic struct {
	Key   cluster.TopicKey
	Topic history.Topic
}
