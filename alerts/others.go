package alerts

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Another daemon that still sees an alert has sent it within this time.
const stillSeenWithin = 2 * resendInterval

// withRegardForOthers puts alerts on the wire. Two daemons on one cluster send the same
// labels, so one must neither resolve what the other still sees, nor overwrite a better text.
func (s *sender) withRegardForOthers(ctx context.Context, due []*Alert, listsAllGroups bool) []wireAlert {
	mayKnowLess := func(alert *Alert) bool { return !listsAllGroups && alert.Firing() && alert.namesOtherSeries() }
	mayClash := func(alert *Alert) bool { return alert.resolved() || mayKnowLess(alert) }

	var stored storedAlerts
	if slices.ContainsFunc(due, mayClash) {
		// If it cannot be read, we go by what we see. The push reports the trouble.
		stored, _ = s.peer.active(ctx, s.service.evaluator.target)
	}

	batch := make([]wireAlert, 0, len(due))
	for _, alert := range due {
		theirs := stored[alert.Labels.Hash()]
		if alert.resolved() && isSeenElsewhere(alert, theirs) {
			continue
		}

		outgoing := s.peer.toWire(alert)
		if mayKnowLess(alert) {
			outgoing.Annotations = s.borrowTexts(outgoing, theirs)
		}
		batch = append(batch, outgoing)
	}
	return batch
}

// isSeenElsewhere goes by the stored end, which is one lifetime after any daemon last saw the alert.
func isSeenElsewhere(alert *Alert, stored wireAlert) bool {
	seenAt := stored.EndsAt.Add(-alert.lifetime())
	return seenAt.Sub(alert.seenAt) > time.Second && time.Since(seenAt) < stillSeenWithin
}

// borrowTexts prefers the texts that anybody else has sent. We began during an outage, and cannot name its groups.
func (s *sender) borrowTexts(outgoing, stored wireAlert) map[string]string {
	sent := s.deliveries[outgoing.Labels.Hash()]
	if stored.Annotations != nil && !maps.Equal(stored.Annotations, sent.ownTexts) {
		sent.borrowedTexts = stored.Annotations
	}

	texts := sent.borrowedTexts
	if texts == nil {
		texts = outgoing.Annotations
		sent.ownTexts = texts
	}
	s.deliveries[outgoing.Labels.Hash()] = sent
	return texts
}
