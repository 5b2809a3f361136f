package history_test

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/modeltest"
)

const interval = 15 * time.Second

// stream is one partition with its records' timestamps, and one group that reads it.
type stream struct {
	*modeltest.Watch
	timestamps []int64
	start      int64
	commit     int64
	// unreadable keeps the log out of the readings.
	unreadable bool
	asked      []cluster.TimeAnswer
}

func newStream(interval time.Duration) *stream {
	c := clustertest.New(1, 1, clustertest.Topic("t", clustertest.InSync(1)))
	return &stream{Watch: modeltest.NewWatch(c, interval)}
}

func (s *stream) end() int64 { return int64(len(s.timestamps)) }

func (s *stream) produce(records int, at time.Time) {
	s.timestamps = append(s.timestamps, slices.Repeat([]int64{at.UnixMilli()}, records)...)
}

// read polls at the present time, search included.
func (s *stream) read() history.Position {
	s.Cluster.SetLog("t", 0, s.start, s.end())
	s.Cluster.Commit("g", "t", 0, s.commit)
	offsets := s.Cluster.Offsets()
	if s.unreadable {
		offsets.Logs = nil
	}
	s.Read(s.Cluster.Metadata(), offsets)
	s.Read(history.Search(s.Memory, s.Settings, s.answer))
	return s.Memory.Consumption.Groups[0].Positions[0]
}

func (s *stream) answer(queries []cluster.TimeQuery) ([]cluster.TimeAnswer, bool) {
	var answers []cluster.TimeAnswer
	for _, query := range queries {
		answer := cluster.TimeAnswer{Query: query}
		if i := slices.IndexFunc(s.timestamps[s.start:], func(t int64) bool { return t >= query.From }); i >= 0 {
			answer.Found = true
			answer.Offset = s.start + int64(i)
			answer.Timestamp = s.timestamps[answer.Offset]
		}
		answers = append(answers, answer)
	}
	s.asked = append(s.asked, answers...)
	return answers, true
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
