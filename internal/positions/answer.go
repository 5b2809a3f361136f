package positions

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"example.com/kafka-lookout/internal/history"
)

// Answer is the positions that a query has found. It is what /api/v1/offsets serves.
type Answer struct {
	ClusterID string   `json:"cluster_id"`
	Brokers   []string `json:"brokers"`
	Lost      bool     `json:"lost"`
	// At is the time asked for. No position was read after it, unless Lost is set.
	At time.Time `json:"at"`
	// CheckedAt is the time of the topics and logs that the positions were compared with.
	CheckedAt time.Time `json:"checked_at"`
	Groups    []Group   `json:"groups"`
	// OtherGroups counts those that are given only by name: ones that did not exist then, or that are no longer lost.
	OtherGroups int `json:"other_groups"`
	// StillLost counts the groups in question that had lost their commits by then, and are not back. It is 0 with Lost.
	StillLost int `json:"still_lost"`
	// Problems tells of the files that are damaged or missing.
	Problems []string `json:"problems,omitempty"`
}

// Group is where one group stood.
type Group struct {
	Name string `json:"name"`
	// Loss is set for the positions from before a loss.
	Loss      *Loss      `json:"loss,omitempty"`
	Positions []Position `json:"positions"`
}

// Loss is how a group lost its commits.
type Loss struct {
	Cause  history.LossCause `json:"cause"`
	SeenAt time.Time         `json:"seen_at"`
	// Back is set if the group has since had commits from which it misses nothing.
	Back bool `json:"back"`
}

var causeTexts = map[history.LossCause]string{
	history.TopicDeleted:       "__consumer_offsets was deleted",
	history.TopicRecreated:     "__consumer_offsets was re-created",
	history.PartitionEmptied:   "its offsets partition was emptied",
	history.PartitionTruncated: "its offsets partition was truncated",
}

// Reason gives the cause in words.
func (l Loss) Reason() string { return causeTexts[l.Cause] }

// Position holds commits in one topic that were read together.
type Position struct {
	Topic   string    `json:"topic"`
	ReadAt  time.Time `json:"read_at"`
	Commits []Commit  `json:"commits"`
}

// Commit is the next offset that the group was to read from a partition.
type Commit struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
	// End is where the log ended then, if that is known and not 0.
	End  int64 `json:"end,omitempty"`
	Flag Flag  `json:"flag,omitempty"`
}

// WriteCSV writes the file that kafka-consumer-groups.sh takes, without the commits that are refused.
func (a *Answer) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w) // It keeps the first error.
	for _, group := range a.Groups {
		for _, position := range group.Positions {
			for _, commit := range position.Commits {
				if commit.Flag.Refuses() {
					continue
				}
				partition := strconv.Itoa(int(commit.Partition))
				_ = out.Write([]string{group.Name, position.Topic, partition, strconv.FormatInt(commit.Offset, 10)})
			}
		}
	}
	out.Flush()
	return out.Error()
}

func timeOf(t history.Time) time.Time { return time.UnixMilli(int64(t)) }
