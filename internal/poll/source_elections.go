package poll

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// SourceElections names what decides whether a replica outside the ISR can become the leader.
const SourceElections = "elections"

type electionReader interface {
	Controllers(ctx context.Context, address string) (kafka.Controllers, error)
	Quorum(ctx context.Context, address string) (*cluster.Quorum, error)
	EligibleLeaders(ctx context.Context, address string, topics []string) (map[cluster.PartitionKey][]int32, error)
	UncleanDefault(ctx context.Context, broker cluster.Broker) (maybe.Of[bool], error)
}

// electionSource asks nothing unless a live replica is outside its ISR.
type electionSource struct {
	kafka    electionReader
	interval time.Duration
	brokers  *liveness
}

// noElections is one reading for every poll that has nothing to ask, so that it counts as unchanged.
var noElections = &cluster.Elections{}

func (s *electionSource) schedule() schedule {
	return schedule{
		name:     SourceElections,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.Elections = nil },
		after:    SourceConfigs,
		dueEarly: func(before, after cluster.Readings) bool {
			return before.Topology != after.Topology || before.Configs != after.Configs
		},
	}
}

func (s *electionSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	isNeeded, underMinISR := findCandidates(known)
	if !isNeeded {
		return noElections, nil
	}

	var kind kafka.Controllers
	var eligible map[cluster.PartitionKey][]int32
	err := s.brokers.askAny(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) error {
		ctx, cancel := halfOf(ctx)
		defer cancel()
		var err error
		kind, err = s.kafka.Controllers(ctx, broker.Address)
		if err != nil || len(underMinISR) == 0 {
			return err
		}
		eligible, err = s.kafka.EligibleLeaders(ctx, broker.Address, underMinISR)
		if kafka.Unsupported(err) {
			return nil // A release without the API has no such replicas.
		}
		return err
	})
	if err != nil {
		return noElections, err
	}

	elections := &cluster.Elections{Eligible: eligible, NeverUnclean: kind.NeverUnclean}
	if !kind.NeverUnclean {
		elections.Controllers = s.possibleControllers(ctx, known, kind)
		s.askDefaults(ctx, known.Topology, elections.Controllers)
	}
	return elections, nil
}

// findCandidates reports whether any partition with a leader has a live replica outside its ISR. It also returns
// the topics where such a partition is under min ISR, as only then does Kafka keep eligible leader replicas.
func findCandidates(known state) (found bool, underMinISR []string) {
	for _, topic := range known.Topology.Topics {
		for i := range topic.Partitions {
			partition := &topic.Partitions[i]
			if partition.FullISR() || partition.Offline() {
				continue
			}
			if !slices.ContainsFunc(partition.Replicas, partition.LiveOutsideISR) {
				continue
			}
			found = true
			if known.Topology.RefusesWrites(partition, known.Configs.Topic(topic.Name)) {
				underMinISR = append(underMinISR, topic.Name)
				break
			}
		}
	}
	return found, underMinISR
}

// possibleControllers returns the voters or, under ZooKeeper, every live broker.
func (s *electionSource) possibleControllers(
	ctx context.Context, known state, kind kafka.Controllers,
) []cluster.Controller {
	var controllers []cluster.Controller
	if !kind.KRaft {
		for _, broker := range known.Topology.LiveBrokers() {
			controllers = append(controllers, cluster.Controller{ID: broker.ID})
		}
		return controllers
	}
	quorum := s.quorum(ctx, known)
	for _, voter := range quorum.Voters {
		if voter.Following {
			isActive := maybe.Is(quorum.Leader, voter.ID)
			controllers = append(controllers, cluster.Controller{ID: voter.ID, Active: isActive})
		}
	}
	return controllers
}

// quorum asks for itself if the quorum's own first poll is still under way. It is empty if nobody answers.
func (s *electionSource) quorum(ctx context.Context, known state) *cluster.Quorum {
	if known.Quorum != nil {
		return known.Quorum
	}
	ctx, cancel := withTimeout(ctx, quorumTimeout)
	defer cancel()
	quorum, err := s.kafka.Quorum(ctx, s.brokers.answering(known.Topology)[0].Address)
	if err != nil {
		return &cluster.Quorum{}
	}
	return quorum
}

// askDefaults leaves unknown what it cannot read. Other sources report a missing ACL or a silent broker.
func (s *electionSource) askDefaults(ctx context.Context, topology *cluster.Topology, all []cluster.Controller) {
	var wg sync.WaitGroup
	for i := range all {
		broker, _ := topology.Broker(all[i].ID)
		if !broker.Up {
			continue
		}
		wg.Go(func() {
			_ = s.brokers.ask(ctx, broker, func(ctx context.Context, broker cluster.Broker) error {
				var err error
				all[i].UncleanDefault, err = s.kafka.UncleanDefault(ctx, broker)
				return err
			})
		})
	}
	wg.Wait()
}
