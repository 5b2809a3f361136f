package cluster

import "time"

// Quorum is the state of the KRaft controllers.
type Quorum struct {
	// Available is false once a quorum that used to answer has stopped. The rest is then empty.
	Available bool
	Leader    int32
	Voters    []Voter
}

// Voter is one controller.
type Voter struct {
	ID int32
	// Lag is how many metadata records it lacks, or Unknown.
	Lag       int64
	Following bool
}

// Spare is how many more voters can be lost before the cluster's metadata freezes.
func (q *Quorum) Spare() int {
	spare := -(len(q.Voters)/2 + 1)
	for _, voter := range q.Voters {
		if voter.Following {
			spare++
		}
	}
	return spare
}

// LogDirs is what the brokers have on disk.
type LogDirs struct {
	Dirs []LogDir
	// Topics is nil unless every live broker answered, so that no sum falls for want of a term.
	Topics map[string]*TopicSize
}

// LogDir is one directory of one broker.
type LogDir struct {
	Broker  int32
	Path    string
	Offline bool
	// Total and Usable describe its volume, and are Unknown before Kafka 3.3.
	Logs, Total, Usable int64
}

// TopicSize is a topic's bytes on disk.
type TopicSize struct {
	AllReplicas int64
	// Partitions holds the size of each one's largest replica.
	Partitions []int64
}

// Transactions holds the partitions where a transaction has been open since the offsets were last read.
type Transactions struct {
	Open map[TopicPartition]OpenTransaction
}

// OpenTransaction holds back consumers that read only what is committed.
type OpenTransaction struct {
	StableOffset int64
	// Standing is set if the last stable offset was the same a poll earlier.
	Standing bool
}

// Followers lists the replicas on live brokers that are outside their ISR.
type Followers struct {
	Behind []Follower
}

// Follower is one such replica.
type Follower struct {
	TopicPartition
	Broker int32
	// Lag is in offsets behind the high watermark, or Unknown.
	Lag int64
	// Gaining is false once it is no closer than a poll earlier.
	Gaining bool
}

// BrokerConfigs holds the cluster-wide settings that matter to groups.
type BrokerConfigs struct {
	OffsetsRetention time.Duration
}

// Hidden says which of our rights are incomplete.
type Hidden struct {
	Topics, Groups bool
}

// Validity is the period of a certificate.
type Validity struct {
	From, Until time.Time
}
