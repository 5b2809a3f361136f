package poll

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceACLs names the check of our own ACLs. The value is a label of released metrics.
const SourceACLs = "rights"

type aclChecker interface {
	CheckTopicACL(ctx context.Context, address string) error
	CheckGroupACL(ctx context.Context, address string) error
}

// aclSource finds out whether what we see is all there is. Its reading is never
// withdrawn, as that would claim that nothing is hidden.
type aclSource struct {
	kafka    aclChecker
	interval time.Duration
	brokers  *liveness
}

func (s *aclSource) schedule() schedule {
	return schedule{name: SourceACLs, interval: s.interval, retrySoon: true}
}

func (s *aclSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	var reading cluster.Reading
	err := s.brokers.askAny(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) error {
		topicsErr := s.kafka.CheckTopicACL(ctx, broker.Address)
		groupsErr := s.kafka.CheckGroupACL(ctx, broker.Address)
		for _, err := range []error{topicsErr, groupsErr} {
			if err != nil && !kafka.Denied(err) {
				return err
			}
		}

		reading = cluster.ACLs{HideTopics: topicsErr != nil, HideGroups: groupsErr != nil}
		if denial := errors.Join(topicsErr, groupsErr); denial != nil {
			return fmt.Errorf("some topics or groups may be hidden: %w", denial)
		}
		return nil
	})
	return reading, err
}
