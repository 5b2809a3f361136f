package history

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	// A round is small, which lets the first groups finish before others start.
	lookupsPerRound = 1500
	// A look-up that may reach remote storage counts as so many.
	remoteLookupWeight = 150
)

// batchBytes is how much of a log each try fetches. The first holds a dozen markers, the next
// a producer's default batch, and the last the largest batch that a broker takes by default.
var batchBytes = []int32{1 << 10, 32 << 10, 1<<20 + 1<<10}

// Ask puts questions to Kafka and returns the answers that it got. It may end the search with more set to false.
type Ask func(cluster.Questions) (answers cluster.Lookups, more bool)

// Search asks what the memory needs to know of the logs, in at most so many look-ups,
// and returns the answers as a reading. Running groups come first.
//
// Kafka cannot be asked for the time of an offset, only for the first offset at
// or after a time. For example, a group stands at offset 600 when the daemon
// starts. The topic got one record a minute for the last 1,000 minutes, so the
// truth is 400 minutes:
//
//	asked for      first offset    so the record at 600 is
//	just now       none            older
//	2 min ago      998             older
//	16 min         984             older
//	128 min        872             older
//	1,024 min      0               younger
//	564 min        436             younger
//	346 min        654             older
//	455 min        545             younger
//	400 min        600             that one
//
// It stops once it is close enough. It goes back from now, so it reads little that is
// older than the backlog. Its answers serve every group that reads the partition.
func Search(memory Memory, settings Settings, budget int, ask Ask) *cluster.Lookups {
	s := &search{
		findings:      newFindings(memory.Consumption, settings),
		pending:       positionsWithQuestions(memory.Consumption),
		noTimes:       map[cluster.PartitionKey]bool{},
		noBatchesFrom: map[cluster.PartitionKey]int64{},
		fetchAttempts: map[cluster.PartitionKey]int{},
	}
	reading := &cluster.Lookups{}
	if budget > 0 {
		reading.Times = memory.Consumption.OffsetsTopic.askIfRewritten(ask)
	}
	for budget > 0 {
		questions := s.nextRound(min(budget, lookupsPerRound))
		asked := len(questions.Times) + len(questions.Batches)
		if asked == 0 {
			return reading
		}
		budget -= asked

		answers, more := ask(questions)
		s.learn(answers)
		s.noteFailures(questions, answers)
		reading.Times = append(reading.Times, answers.Times...)
		reading.Batches = append(reading.Batches, answers.Batches...)
		if !more {
			break
		}
	}
	reading.Unfinished = len(s.pending) > 0
	return reading
}

type search struct {
	*findings
	// pending points into the memory, so it is only read.
	pending []*Position
	// noTimes holds the partitions that left a look-up by timestamp unanswered.
	noTimes map[cluster.PartitionKey]bool
	// noBatchesFrom holds the lowest offset whose fetch went unanswered. One that is
	// lower may still get an answer, as it may lie before an open transaction.
	noBatchesFrom map[cluster.PartitionKey]int64
	// fetchAttempts indexes batchBytes. Past its end, a partition is not fetched again.
	fetchAttempts map[cluster.PartitionKey]int
	// commits is reused for every position.
	commits []Commit
}

func positionsWithQuestions(c Consumption) []*Position {
	var positions []*Position
	for _, group := range c.Groups {
		for i := range group.Positions {
			if group.Positions[i].HasQuestions {
				positions = append(positions, &group.Positions[i])
			}
		}
	}
	slices.SortStableFunc(positions, func(a, b *Position) int { return cmp.Compare(b.Use, a.Use) })
	return positions
}

// round is the questions of one round so far. A request may name a partition only once.
type round struct {
	cluster.Questions
	room    int
	timed   map[cluster.PartitionKey]bool
	fetched map[cluster.PartitionKey]bool
}

// nextRound returns the next questions, and drops the positions that have none left.
func (s *search) nextRound(limit int) cluster.Questions {
	r := &round{room: limit, timed: map[cluster.PartitionKey]bool{}, fetched: map[cluster.PartitionKey]bool{}}
	stillPending := s.pending[:0]
	for _, position := range s.pending {
		isOpen := true
		if r.room > 0 {
			isOpen = s.addQuestions(r, position)
		}
		if isOpen {
			stillPending = append(stillPending, position)
		}
	}
	s.pending = stillPending
	return r.Questions
}

// addQuestions reports whether the position has any that may yet be answered.
func (s *search) addQuestions(r *round, remembered *Position) (isOpen bool) {
	position := *remembered
	s.commits = append(s.commits[:0], remembered.Commits...)
	position.Commits = s.commits
	s.measure(&position)

	weight := 1
	if s.gauge.anyBacklogIsRemote() {
		weight = remoteLookupWeight
	}
	for _, query := range s.gauge.questions.Times {
		if s.noTimes[query.PartitionKey] {
			continue
		}
		isOpen = true
		if r.room > 0 && !r.timed[query.PartitionKey] {
			r.timed[query.PartitionKey] = true
			r.Times = append(r.Times, query)
			r.room -= weight
		}
	}

	for _, query := range s.gauge.questions.Batches {
		attempt := s.fetchAttempts[query.PartitionKey]
		unanswered, hasFailed := s.noBatchesFrom[query.PartitionKey]
		if attempt >= len(batchBytes) || hasFailed && query.Offset >= unanswered {
			continue
		}
		isOpen = true
		if r.room > 0 && !r.fetched[query.PartitionKey] {
			r.fetched[query.PartitionKey] = true
			query.Bytes = batchBytes[attempt]
			r.Batches = append(r.Batches, query)
			r.room--
		}
	}
	return isOpen
}

// noteFailures keeps a partition that gives no answer from starving the rest.
func (s *search) noteFailures(questions cluster.Questions, answers cluster.Lookups) {
	for _, query := range questions.Times {
		s.noTimes[query.PartitionKey] = true
	}
	for _, answer := range answers.Times {
		delete(s.noTimes, answer.Query.PartitionKey)
	}

	answered := map[cluster.PartitionKey]bool{}
	for _, answer := range answers.Batches {
		answered[answer.Query.PartitionKey] = true
		next := slices.Index(batchBytes, answer.Query.Bytes) + 1
		switch {
		case answer.Content != cluster.Unverified:
			next = 0
		case answer.Next > answer.Query.Offset:
			next = min(next, len(batchBytes)-1) // It is getting through a long run.
		}
		s.fetchAttempts[answer.Query.PartitionKey] = next
	}
	for _, query := range questions.Batches {
		if !answered[query.PartitionKey] {
			s.noBatchesFrom[query.PartitionKey] = query.Offset
		}
	}
}
