package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// pollRights finds out whether what we see is all there is.
func (p *Poller) pollRights(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	return p.askAnyBroker(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) error {
		topics, groups := p.rights.pool.CheckTopicRight(ctx, broker.Address), p.rights.pool.CheckGroupRight(ctx, broker.Address)
		hidden := cluster.Hidden{Topics: kafka.Denied(topics), Groups: kafka.Denied(groups)}
		if topics != nil && !hidden.Topics || groups != nil && !hidden.Groups {
			return cmp.Or(topics, groups)
		}
		p.publish(p.rights, func(state *cluster.State) { state.Hidden = hidden })
		if err := errors.Join(topics, groups); err != nil {
			return fmt.Errorf("some topics or groups may be hidden: %w", err)
		}
		return nil
	})
}
