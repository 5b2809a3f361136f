package main

import (
	"context"
	"slices"

	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/wait"
)

// One pause of a JVM, or one new topic, should not be the answer.
const gateAttempts = 3

// judgeLoss says yes only if a second reading confirms the first.
func (c *checkCommand) judgeLoss(ctx context.Context, conn *connection) (judged, error) {
	var gate *report.Gate
	var first *model.Model
	for range gateAttempts {
		first = conn.read(ctx,
			poll.SourceBrokers, poll.SourceConfigs, poll.SourceOffsets,
			poll.SourceACLs, poll.SourceQuorum, poll.SourceElections,
		)
		nodes, err := c.loss.resolve(first)
		if err != nil {
			return judged{}, err
		}
		gate = report.NewGate(first, nodes)
		if !gate.Safe {
			break
		}

		if !wait.For(ctx, risk.ReadingsApart) {
			return judged{}, errInterrupted
		}
		// The last reading is kept light, so that it is still true when we answer.
		gate.Confirm(conn.read(ctx, poll.SourceBrokers, poll.SourceQuorum))
		if gate.Safe {
			break
		}
	}

	gate.Advise(report.Commands{
		Flags:      c.connectionFlags(),
		CheckFlags: c.policy.gateFlags(),
		Tools:      plan.Tools{Bootstrap: conn.settings.Brokers.String(), Properties: toolProperties(conn.settings)},
	})
	gate.Lasting = gate.Lasting || isTurnedAway(first)
	return judged{Judgement: gate, lasting: gate.Lasting}, nil
}

// isTurnedAway reports whether an ACL is missing, or our security settings are wrong.
func isTurnedAway(m *model.Model) bool {
	if !m.Connected() {
		return kafka.Misconfigured(m.Source(model.MetadataSource).Err)
	}
	return slices.ContainsFunc(m.Sources, func(source model.Source) bool { return kafka.Denied(source.Err) })
}
