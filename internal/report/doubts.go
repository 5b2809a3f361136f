package report

import (
	"fmt"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

// doubtsAbout says why the absence of alerts would prove nothing.
func doubtsAbout(m *model.Model, evaluation maybe.Of[alerts.Evaluation]) []string {
	doubts := m.Doubts()
	if !evaluation.Known {
		doubts = append(doubts, "the rules have not been evaluated yet")
	} else if err := evaluation.Value.Err; err != nil {
		doubts = append(doubts, err.Error())
	}
	return append(doubts, evaluation.Value.Troubles...)
}

// backlogDoubts has one line for each kind of backlog that could not be judged.
// A daemon judges uncommitted partitions, open transactions and idle groups by watching, which a command cannot do.
func backlogDoubts(selected *collector.Selection, hasHistory bool) []string {
	searching := doubtKind{text: "the search for the age of %s has not finished, such as %s"}
	unverified := doubtKind{text: "%s may hold only transaction markers and aborted records, such as %s: " +
		"to tell, we need Read on the topic, and LOOKOUT_FETCH_BATCH_HEADERS on"}
	beyond := doubtKind{text: "%s cannot be looked at until an earlier transaction ends, such as %s"}
	uncommitted := doubtKind{text: "%s may be waiting on assigned partitions that have no commit, such as %s"}
	expiring := doubtKind{text: "%s without a running consumer will soon be deleted, such as %s"}
	blocked := doubtKind{text: "%s cannot be read past an open transaction that may be hanging, such as %s"}

	for _, group := range selected.Groups {
		if group.ThrowAway && (group.Discarded || group.NeverCommitted) {
			continue
		}
		for position := range selected.Positions(group) {
			isIdle := position.Use == model.Idle && group.Terms.MaxLag == 0
			switch {
			case position.Ignored():
			case isIdle && (hasHistory || position.IdleBacklog().Known):
			case position.Use == model.Idle && position.NearDataLoss() && !hasHistory && !position.IdleBacklog().Known:
				expiring.add(group, position)
			case position.Searching():
				searching.add(group, position)
			case position.MayBeOnlyMarkers() && position.BeyondTransaction():
				beyond.add(group, position)
			case position.MayBeOnlyMarkers():
				unverified.add(group, position)
			case position.UnknownStarts() > 0, !hasHistory && position.HasUncommittedRecords():
				uncommitted.add(group, position)
			case !hasHistory && isLongBlocked(position):
				blocked.add(group, position)
			}
		}
	}

	var doubts []string
	for _, kind := range []doubtKind{searching, unverified, beyond, uncommitted, expiring, blocked} {
		if kind.count > 0 {
			doubts = append(doubts, fmt.Sprintf(kind.text, text.Plural(kind.count, "backlog"), kind.example))
		}
	}
	return doubts
}

func isLongBlocked(position *model.Position) bool {
	return position.Cause == model.CauseTransaction && position.Overdue().Known && !position.Miss().Known
}

// doubtKind counts the positions with one kind of doubt. Its text takes their number, and the first of them.
type doubtKind struct {
	text    string
	count   int
	example string
}

func (k *doubtKind) add(group *model.Group, position *model.Position) {
	if k.count == 0 {
		k.example = fmt.Sprintf("that of %q on %s", group.Label, position.Topic.Label)
	}
	k.count++
}
