package poll

import (
	"context"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
)

// SourceMetadata names the brokers, topics, leaders and ISRs.
const SourceMetadata = model.MetadataSource

// Only the controller knows of reassignments, and news of the ISRs must not wait for a dead one.
const reassignmentsTimeout = time.Second

type metadataReader interface {
	pinger
	reassignmentReader
	Metadata(ctx context.Context, address string, last *cluster.Topology) (kafka.Metadata, error)
}

type reassignmentReader interface {
	Reassignments(
		ctx context.Context, address, controller string, partitions map[string][]int32,
	) (cluster.Reassignments, error)
}

type metadataSource struct {
	kafka     metadataReader
	interval  time.Duration
	bootstrap []string
	// lastFailedBroker answered a ping and then gave no metadata, so it is asked last.
	lastFailedBroker string
}

func (s *metadataSource) schedule() schedule {
	return schedule{
		name:            SourceMetadata,
		interval:        s.interval,
		withdraw:        func(r *cluster.Readings) { r.Topology = nil },
		dueEarly:        brokerFellSilent,
		hurry:           expectsFencing,
		mayTakeInterval: true,
		withoutMetadata: true,
		essential:       true,
	}
}

func (s *metadataSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	address, err := s.findBroker(ctx, known)
	if err != nil {
		return nil, err
	}
	reading, err := s.readFrom(ctx, address, known.Topology)
	if err == nil || ctx.Err() != nil {
		return reading, err
	}

	// That broker now comes last, so this finds another if there is one.
	address, err = s.findBroker(ctx, known)
	if err != nil {
		return nil, err
	}
	return s.readFrom(ctx, address, known.Topology)
}

func (s *metadataSource) readFrom(
	ctx context.Context,
	address string,
	last *cluster.Topology,
) (cluster.Reading, error) {
	metadata, err := s.kafka.Metadata(ctx, address, last)
	if err != nil {
		s.lastFailedBroker = address
		return nil, err
	}
	if address == s.lastFailedBroker {
		s.lastFailedBroker = ""
	}

	topology := s.withReassignments(ctx, address, metadata)
	if topology.Equal(last) {
		topology = last
	} else if reassignmentEndedMeanwhile(last, topology) {
		return s.readFrom(ctx, address, topology)
	}
	return cluster.Metadata{Topology: topology, From: address}, nil
}

// reassignmentEndedMeanwhile reports whether one may have ended between the metadata and
// the controller's answer. Its new replicas would then look as if they had fallen behind.
func reassignmentEndedMeanwhile(last, topology *cluster.Topology) bool {
	if last == nil || topology.ReassignmentsUnanswered {
		return false
	}
	for _, topic := range topology.Topics {
		for number, partition := range topic.Partitions {
			if partition.FullISR() || partition.Reassigning() {
				continue
			}
			earlier := last.Partition(topic.Name, int32(number))
			if earlier != nil && earlier.Reassigning() {
				return true
			}
		}
	}
	return false
}

// withReassignments asks why replicas are outside their ISR. A healthy cluster needs no request for it.
func (s *metadataSource) withReassignments(
	ctx context.Context,
	address string,
	metadata kafka.Metadata,
) *cluster.Topology {
	incomplete := map[string][]int32{}
	for _, topic := range metadata.Topics {
		for number, partition := range topic.Partitions {
			if !partition.FullISR() {
				incomplete[topic.Name] = append(incomplete[topic.Name], int32(number))
			}
		}
	}
	if len(incomplete) == 0 {
		return metadata.Topology
	}

	ctx, cancel := withTimeout(ctx, reassignmentsTimeout)
	defer cancel()
	controller, _ := metadata.Broker(metadata.Controller)
	reassignments, err := s.kafka.Reassignments(ctx, address, controller.Address, incomplete)
	if err != nil {
		unanswered := *metadata.Topology
		unanswered.ReassignmentsUnanswered = true
		return &unanswered
	}
	return metadata.WithReassignments(reassignments)
}
