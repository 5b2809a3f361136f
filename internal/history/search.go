package history

import (
	"math"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// A look-up by timestamp reads a broker's disk, so each poll has a budget. A round
// takes only part of it, which lets the first groups finish before others start.
const (
	lookupsPerPoll  = 5000
	lookupsPerRound = 1500
	roundsPerPoll   = 12
)

// The timestamp that finds a log's first record.
const earliestTimestamp = 1

// Ask puts queries to Kafka and returns the answers that it got. It may end the search with more set to false.
type Ask func([]cluster.TimeQuery) (answers []cluster.TimeAnswer, more bool)

// Search finds the age of backlogs that are older than the timelines, and returns
// what Kafka said as a reading. Kafka cannot be asked for the time of an offset,
// only for the first offset at or after a time, so the search bisects time.
//
// For example, a group stands at offset 600 when the daemon starts. The topic got
// one record a minute for the last 1,000 minutes, so the truth is 400 minutes:
//
//	First record since   Kafka answers   So offset 600 has waited
//	the beginning        offset 0        0 to 1,000 min
//	73 min ago           offset 927      73 to 1,000 min
//	276 min ago          offset 724      276 to 1,000 min
//	527 min ago          offset 474      276 to 526 min
//	382 min ago          offset 619      382 to 526 min
//	448 min ago          offset 552      382 to 448 min
//	413 min ago          offset 587      382 to 413 min
//	397 min ago          offset 604      397 to 413 min
//
// That is close enough. Each question halves the ratio of the bounds rather than
// their distance, because the error allowed is a share of the age.
func Search(memory Memory, settings Settings, ask Ask) *cluster.RecordTimes {
	s := newSearch(memory.Consumption, settings)
	var unresolved []*Position
	for _, group := range memory.Consumption.Groups {
		for i := range group.Positions {
			if group.Positions[i].Unresolved {
				unresolved = append(unresolved, &group.Positions[i])
			}
		}
	}

	reading := &cluster.RecordTimes{}
	budget := lookupsPerPoll
	for range roundsPerPoll {
		if budget <= 0 || len(unresolved) == 0 {
			break
		}
		queries, served := s.nextQueries(unresolved, min(budget, lookupsPerRound))
		budget -= len(queries)

		answers, more := ask(queries)
		for _, answer := range answers {
			s.learn(answer)
		}
		reading.Answers = append(reading.Answers, answers...)
		if !more {
			break
		}

		unfinished := slices.DeleteFunc(slices.Clone(unresolved[:served]), s.isResolved)
		if len(answers) < len(queries) {
			// After an error they go to the back, or they would starve the rest.
			unresolved = slices.Concat(unresolved[served:], unfinished)
		} else {
			unresolved = slices.Concat(unfinished, unresolved[served:])
		}
	}
	return reading
}

func (s *search) isResolved(position *Position) bool {
	topic := s.topic(position.Topic)
	oldest := s.oldestArrival(position, topic.Logs, topic.Timelines)
	return s.isPrecise(oldest.after, oldest.by)
}

// nextQueries returns one round's queries, and how many of the positions they serve.
func (s *search) nextQueries(positions []*Position, limit int) (queries []cluster.TimeQuery, served int) {
	// A request may name a partition only once.
	asked := map[cluster.PartitionKey]bool{}
	for _, position := range positions {
		if len(queries) >= limit {
			break
		}
		served++

		topic := s.topic(position.Topic)
		by := s.oldestArrival(position, topic.Logs, topic.Timelines).by
		for partition, offset := range position.backlogs(topic.Logs, s.now) {
			key := cluster.PartitionKey{Topic: position.Topic, Partition: partition}
			// Only a partition that may hold a much older record can change the result.
			after := topic.Timelines[partition].arrivalOf(offset).after
			if s.isPrecise(after, by) || asked[key] || len(queries) >= limit {
				continue
			}
			asked[key] = true
			queries = append(queries, cluster.TimeQuery{PartitionKey: key, From: s.midpoint(after, by), Offset: offset})
		}
	}
	return queries, served
}

// midpoint is the geometric mean of two ages. Both are first raised by the age
// below which the error allowed stops shrinking, so that an age of 0 has a ratio.
func (c clock) midpoint(after, by Time) int64 {
	if after == Never {
		return earliestTimestamp
	}
	floor := float64(c.settings.Precision.Milliseconds()) / relativeError
	oldest := float64(c.now-after) + floor
	youngest := float64(c.now-by) + floor
	age := math.Sqrt(oldest*youngest) - floor
	return int64(c.now) - int64(age)
}
