package history_test

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

const interval = 15 * time.Second

var onlyPartition = cluster.TopicPartition{Topic: "t"}

// stream is one partition with its records' timestamps, and one group that reads it.
type stream struct {
	*modeltest.Watch
	start  int64
	commit int64
	// unreadable keeps the log out of the readings.
	unreadable bool
	// noRecords holds the offsets of markers and aborted records, which are shown only with mayRead.
	noRecords map[int64]bool
	mayRead   bool
	// A fetch past stableOffset, the start of an open transaction, gets no answer.
	stableOffset maybe.Of[int64]

	asked   []cluster.TimeAnswer
	fetches int
}

func newStream() *stream {
	c := clustertest.New(1, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(1)),
	)
	return &stream{Watch: modeltest.NewWatch(c, interval), noRecords: map[int64]bool{}}
}

func (s *stream) end() int64 { return s.Cluster.Logs[onlyPartition].End }

func (s *stream) produce(records int, at time.Time) {
	s.Cluster.Produce("t", 0, records, at)
}

// mark appends offsets that are no records, in a cluster with transactions.
func (s *stream) mark(offsets int, at time.Time) {
	s.Cluster.UseTransactions()
	for range offsets {
		s.noRecords[s.end()] = true
		s.produce(1, at)
	}
}

// read polls at the present time, search included.
func (s *stream) read() history.Position {
	s.Cluster.DeleteRecords("t", 0, s.start)
	s.Cluster.Commit("g", "t", 0, s.commit)
	offsets := s.Cluster.Offsets()
	if s.unreadable {
		offsets.Logs = nil
	}
	s.Read(s.Cluster.Metadata(), s.Cluster.TopicConfigs(), offsets)
	s.Read(history.Search(s.Memory, s.Settings, modeltest.LookupsPerPoll, s.answer))
	return s.Memory.Consumption.Groups[0].Positions[0]
}

func (s *stream) answer(questions cluster.Questions) (cluster.Lookups, bool) {
	answers := cluster.Lookups{Times: s.Cluster.FindTimes(questions.Times)}
	s.asked = append(s.asked, answers.Times...)

	if s.mayRead {
		for _, query := range questions.Batches {
			if query.Offset <= s.stableOffset.Or(s.end()) {
				answers.Batches = append(answers.Batches, s.fetch(query))
			}
		}
	}
	return answers, true
}

// fetch fits a dozen offsets into each KiB.
func (s *stream) fetch(query cluster.BatchQuery) cluster.BatchAnswer {
	s.fetches++
	answer := cluster.BatchAnswer{Query: query, Next: query.Offset}
	limit := min(s.end(), query.Offset+12*int64(query.Bytes>>10))
	for answer.Next < limit && s.noRecords[answer.Next] {
		answer.Next++
	}
	if answer.Next < limit {
		answer.Content = cluster.Record
	}
	return answer
}

// idle polls so many times, an interval apart.
func (s *stream) idle(polls int) history.Position {
	var position history.Position
	for range polls {
		s.Now = s.Now.Add(s.Interval)
		position = s.read()
	}
	return position
}

func (s *stream) marks() int {
	return len(s.Memory.Consumption.Topics[cluster.TopicKey{Name: "t"}].Timelines[0])
}
