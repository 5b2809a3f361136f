package poll

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
)

// SourceQuorum names the state of the KRaft controllers.
const SourceQuorum = "quorum"

// Twice each of these fits in the shortest deadline of a poll.
const (
	// Without an active controller, a broker holds the question for a minute.
	quorumTimeout = 3 * time.Second
	// A broker answers from its own memory.
	metadataOffsetTimeout = 1500 * time.Millisecond
)

var errNoController = errors.New("no controller answers")

type quorumReader interface {
	reassignmentReader
	Quorum(ctx context.Context, address string) (*cluster.Quorum, error)
	MetadataOffset(ctx context.Context, address string) (int64, error)
	UsesKRaft(ctx context.Context, broker cluster.Broker) (bool, error)
}

// quorumSource asks the active controller through a broker. A broker forwards one request at a time, so one
// that has sent it to a frozen controller is stuck for 30 s, long after a successor has taken over.
// Silence alone therefore proves nothing.
type quorumSource struct {
	kafka    quorumReader
	interval time.Duration
	brokers  *liveness
	// failed holds the brokers that have failed to get an answer, latest last. They are asked last.
	failed []int32
}

func (s *quorumSource) schedule() schedule {
	return schedule{
		name:     SourceQuorum,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.Quorum = nil },
		dueEarly: brokerFellSilent,
		hurry:    quorumSeemsLost,
	}
}

// quorumSeemsLost keeps a reading taken during an election from standing for a whole interval, which would page.
func quorumSeemsLost(known state) bool {
	return model.NewQuorum(known.Quorum, &known.memory).Lost()
}

func (s *quorumSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	brokers := s.brokers.answering(known.Topology)
	quorum, err := s.askThrough(ctx, s.nextOf(brokers))
	if err == nil {
		return quorum, nil
	}
	if isWithheld(err) {
		return &cluster.Quorum{Withheld: true}, err
	}

	offsets := s.metadataOffsets(ctx, brokers)
	brokers = slices.DeleteFunc(brokers, func(broker cluster.Broker) bool {
		_, answered := offsets[broker.ID]
		return !answered
	})
	if len(brokers) == 0 {
		return &cluster.Quorum{}, err // It may be we who are cut off.
	}
	return s.askAgain(ctx, brokers, offsets, known.memory.QuorumAnsweredAt != history.Never)
}

// askAgain asks through another broker. If that fails too, it tells whether the metadata log has grown meanwhile.
func (s *quorumSource) askAgain(
	ctx context.Context, brokers []cluster.Broker, before map[int32]int64, hasAnswered bool,
) (*cluster.Quorum, error) {
	broker := s.nextOf(brokers)

	var notHidden bool
	var wg sync.WaitGroup
	if !hasAnswered {
		wg.Go(func() { notHidden = s.forwardsNothing(ctx, broker, before[broker.ID]) })
	}
	quorum, err := s.askThrough(ctx, broker)
	wg.Wait()
	if err == nil {
		return quorum, nil
	}
	if !meansNoController(err) {
		return &cluster.Quorum{Withheld: isWithheld(err)}, err
	}

	after := s.metadataOffsets(ctx, brokers)
	for id, offset := range after {
		if offset > before[id] {
			return &cluster.Quorum{LogAdvances: true}, err
		}
	}
	_, stillAnswers := after[broker.ID]
	return &cluster.Quorum{NoController: stillAnswers, NotHidden: stillAnswers && notHidden}, err
}

// nextOf returns the first broker that has not failed, or else the one that did longest ago.
func (s *quorumSource) nextOf(brokers []cluster.Broker) cluster.Broker {
	return slices.MinFunc(brokers, func(a, b cluster.Broker) int {
		return slices.Index(s.failed, a.ID) - slices.Index(s.failed, b.ID)
	})
}

func (s *quorumSource) askThrough(ctx context.Context, broker cluster.Broker) (*cluster.Quorum, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, quorumTimeout, errNoController)
	defer cancel()

	var quorum *cluster.Quorum
	err := s.brokers.ask(ctx, broker, func(ctx context.Context, broker cluster.Broker) error {
		var err error
		quorum, err = s.kafka.Quorum(ctx, broker.Address)
		return err
	})
	if err != nil && !isWithheld(err) {
		s.failed = slices.DeleteFunc(s.failed, func(id int32) bool { return id == broker.ID })
		s.failed = append(s.failed, broker.ID)
	}
	return quorum, err
}

// metadataOffsets has an entry for each broker that answers.
func (s *quorumSource) metadataOffsets(ctx context.Context, brokers []cluster.Broker) map[int32]int64 {
	ctx, cancel := withTimeout(ctx, metadataOffsetTimeout)
	defer cancel()

	var mu sync.Mutex
	offsets := map[int32]int64{}
	_ = s.brokers.askEach(ctx, brokers, func(ctx context.Context, broker cluster.Broker) error {
		offset, err := s.kafka.MetadataOffset(ctx, broker.Address)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		offsets[broker.ID] = offset
		return nil
	})
	return offsets
}

// forwardsNothing tells a dead quorum from a hidden one: the broker is a KRaft node,
// and a request that any controller would answer or deny goes unanswered too.
func (s *quorumSource) forwardsNothing(ctx context.Context, broker cluster.Broker, metadataOffset int64) bool {
	ctx, cancel := context.WithTimeoutCause(ctx, quorumTimeout, errNoController)
	defer cancel()

	usesKRaft, err := s.kafka.UsesKRaft(ctx, broker)
	if kafka.Denied(err) {
		usesKRaft = metadataOffset > 0 // A service that only speaks Kafka's protocol has no metadata log.
	}
	if !usesKRaft {
		return false
	}
	_, err = s.kafka.Reassignments(ctx, broker.Address, broker.Address, nil)
	return errors.Is(err, errNoController)
}

// meansNoController is false for our own trouble in asking, which says nothing of the controllers.
func meansNoController(err error) bool {
	if errors.Is(err, errNoController) {
		return true
	}
	return kafka.Refused(err) && !isWithheld(err)
}

func isWithheld(err error) bool { return kafka.Denied(err) || kafka.Unsupported(err) }
