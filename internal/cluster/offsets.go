package cluster

import "example.com/kafka-lookout/internal/maybe"

// Offsets is one reading of the groups, their commits, and the logs after them.
type Offsets struct {
	Groups *Groups
	// Commits holds, by group, what its coordinator answered, sorted by topic. It
	// lacks a group that got no answer, and is empty for one that does not exist.
	Commits map[string][]TopicCommits
	// Logs is indexed by partition number.
	Logs map[TopicKey][]LogAnswer
}

// StoreIn implements Reading. Commits and logs are left to the memory, which
// also has those that could not be read this time.
func (o *Offsets) StoreIn(readings *Readings) { readings.Groups = o.Groups }

// TopicCommits is a group's commits in one topic.
type TopicCommits struct {
	Topic string
	// Commits is sorted by partition.
	Commits []Commit
	// ShareLags is set for a share group, which reads out of order: the broker's own lag for each commit.
	ShareLags []maybe.Of[int64]
}

// Commit is the next offset that a group will read from a partition.
type Commit struct {
	Partition int32
	Offset    int64
}

// Log is the range of offsets in a partition. End is the high watermark.
type Log struct {
	Start int64
	End   int64
}

// LogAnswer is what a leader said of its log. A new leader withholds End while
// its high watermark cannot move.
type LogAnswer struct {
	Start maybe.Of[int64]
	End   maybe.Of[int64]
}

// RecordTimes holds the answers to look-ups by timestamp, in the order of asking.
type RecordTimes struct {
	Answers []TimeAnswer
}

// StoreIn implements Reading. Only the memory has a use for these.
func (*RecordTimes) StoreIn(*Readings) {}

// TimeQuery asks for the first record with a timestamp of at least From, in Unix milliseconds.
type TimeQuery struct {
	PartitionKey
	From int64
	// Offset is the record whose time is sought.
	Offset int64
}

// TimeAnswer is the answer to a TimeQuery.
type TimeAnswer struct {
	Query TimeQuery
	// Found is false if every record is older.
	Found     bool
	Offset    int64
	Timestamp int64
}
