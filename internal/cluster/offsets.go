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
	// LocalStart is asked for only on a tiered topic: the first offset on the broker's own disk.
	LocalStart maybe.Of[int64]
}
