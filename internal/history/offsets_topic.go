package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// LossCause is what happened to the log that stored a group's commits.
type LossCause string

// The causes. Deleting a group and expiry are none, as they only add tombstones to that log.
const (
	TopicDeleted       LossCause = "topic_deleted"
	TopicRecreated     LossCause = "topic_recreated"
	PartitionEmptied   LossCause = "partition_emptied"
	PartitionTruncated LossCause = "partition_truncated"
)

// OffsetsTopic is what is remembered of __consumer_offsets, to tell when it has lost its records.
// It outlasts the topic's absence.
type OffsetsTopic struct {
	ID [16]byte
	// Logs is by partition number.
	Logs        []OffsetsLog
	AbsentSince Time
	// NotHidden is set if a check of our ACLs since then has found that they hide nothing.
	NotHidden bool
}

// OffsetsLog is one of its partitions, as it was when last known to be intact.
type OffsetsLog struct {
	End      int64
	IntactAt Time

	// AskedAt is set if the log is a little shorter, or was out of sight. It may have been
	// emptied and have grown again, so a look-up asks whether its records are the old ones.
	AskedAt    Time
	Rewritten  maybe.Of[bool]
	WasShorter bool

	// Holding is set while the coordinator answers and the log is in doubt. Held has the commits from before that.
	Holding bool
	Held    []Pin
}

// logVerdict is what one poll shows of an offsets partition. Without a cause or a doubt, it is intact.
type logVerdict struct {
	cause   LossCause
	inDoubt bool
}

// followOffsetsTopic returns the new memory of the topic, and the commits from before any loss that shows now.
func (s *offsetsStep) followOffsetsTopic() (OffsetsTopic, []Pin) {
	before := s.before.OffsetsTopic
	topic := s.topology.Topic(cluster.OffsetsTopic)
	switch {
	case topic == nil:
		return s.followAbsence(before)
	case s.isReplacedBy(before, topic):
		return s.newOffsetsTopic(topic), s.pinAll(before, TopicRecreated)
	}

	next := s.newOffsetsTopic(topic)
	for len(next.Logs) < len(before.Logs) {
		next.Logs = append(next.Logs, OffsetsLog{IntactAt: s.now}) // A partition that the metadata lacks is unread.
	}
	verdicts := make([]logVerdict, len(before.Logs))
	for i, log := range before.Logs {
		log, verdicts[i] = s.judgeLog(log, s.endOf(topic, i))
		if verdicts[i].inDoubt {
			next.Logs[i] = log
		}
	}
	return next, s.settle(before.Logs, next.Logs, verdicts)
}

// isReplacedBy allows for the upgrade to Kafka 2.8, which gives the topic its first ID.
// Without IDs, partitions that stay missing are the only sign.
func (s *offsetsStep) isReplacedBy(before OffsetsTopic, topic *cluster.Topic) bool {
	var none [16]byte
	if before.ID != none && topic.ID != none {
		return before.ID != topic.ID
	}
	staysMissing := func(log OffsetsLog) bool { return s.now.Sub(log.IntactAt) > s.settings.Grace }
	missing := before.Logs[min(len(topic.Partitions), len(before.Logs)):]
	return !s.followsGap() && slices.ContainsFunc(missing, staysMissing)
}

func (s *offsetsStep) newOffsetsTopic(topic *cluster.Topic) OffsetsTopic {
	logs := make([]OffsetsLog, len(topic.Partitions))
	for i := range logs {
		logs[i] = OffsetsLog{End: s.endOf(topic, i).Value, IntactAt: s.now}
	}
	return OffsetsTopic{ID: topic.ID, Logs: logs}
}

func (s *offsetsStep) endOf(topic *cluster.Topic, partition int) maybe.Of[int64] {
	answers := s.reading.Logs[topic.Key()]
	if partition >= len(answers) {
		return maybe.Of[int64]{}
	}
	return answers[partition].End
}

// judgeLog also returns what to remember of a log that stays in doubt.
func (s *offsetsStep) judgeLog(log OffsetsLog, end maybe.Of[int64]) (OffsetsLog, logVerdict) {
	isFarShorter := end.Known && end.Value < log.End-log.End/10
	switch {
	case log.End == 0:
		return log, logVerdict{}
	case isFarShorter || maybe.Is(log.Rewritten, true):
		return log, logVerdict{cause: PartitionEmptied}
	case !end.Known || s.followsGap():
		log.AskedAt = Never
		log.Rewritten = maybe.Of[bool]{}
	}

	log.WasShorter = log.WasShorter || end.Known && end.Value < log.End
	missedNoPoll := s.now.Sub(log.IntactAt) <= s.settings.Precision*3/2
	isAnswered := log.Rewritten.Known || log.AskedAt != Never && s.now.Sub(log.AskedAt) > s.settings.Grace
	switch {
	case !end.Known:
	case log.WasShorter && isAnswered:
		return log, logVerdict{cause: PartitionTruncated}
	case !log.WasShorter && (isAnswered || missedNoPoll):
		return log, logVerdict{}
	case log.AskedAt == Never:
		log.AskedAt = s.now
	}
	return log, logVerdict{inDoubt: true}
}

// followAbsence tells a deleted topic from one that an ACL hides. Any consumer has it created again at once,
// so there is time to wait for the next check of our ACLs.
func (s *offsetsStep) followAbsence(before OffsetsTopic) (OffsetsTopic, []Pin) {
	if len(before.Logs) == 0 {
		return before, nil
	}
	next := before
	if next.AbsentSince == Never || s.followsGap() {
		next.AbsentSince = s.now
		next.NotHidden = false
	}

	if s.now.Sub(next.AbsentSince) > s.settings.Grace+s.settings.Precision {
		seesAll := next.NotHidden && s.reading.Groups.AllRead && len(s.topology.Topics) > 0
		switch {
		case s.readAnyCommit():
			return OffsetsTopic{}, nil
		case seesAll:
			return OffsetsTopic{}, s.pinAll(before, TopicDeleted)
		}
	}

	next.Logs = slices.Clone(before.Logs)
	for i := range next.Logs {
		next.Logs[i].AskedAt = Never
	}
	s.settle(before.Logs, next.Logs, slices.Repeat([]logVerdict{{inDoubt: true}}, len(before.Logs)))
	return next, nil
}

func (t OffsetsTopic) afterACLCheck(acls cluster.ACLs) OffsetsTopic {
	t.NotHidden = t.AbsentSince != Never && acls == cluster.ACLs{}
	return t
}

func (s *offsetsStep) readAnyCommit() bool {
	for _, topics := range s.reading.Commits {
		if len(topics) > 0 {
			return true
		}
	}
	return false
}

func (s *offsetsStep) pinAll(topic OffsetsTopic, cause LossCause) []Pin {
	return s.settle(topic.Logs, nil, slices.Repeat([]logVerdict{{cause: cause}}, len(topic.Logs)))
}

// settle returns the commits of the logs that are lost. Those of a log in doubt
// are held in its next memory, before this reading can replace them.
func (s *offsetsStep) settle(before, next []OffsetsLog, verdicts []logVerdict) []Pin {
	if !slices.ContainsFunc(verdicts, func(v logVerdict) bool { return v != logVerdict{} }) {
		return nil
	}
	groups := make([][]*Group, len(before))
	for i := range s.before.Groups {
		group := &s.before.Groups[i]
		home := cluster.CoordinatorPartition(group.Name, len(before))
		groups[home] = append(groups[home], group)
	}

	var lost []Pin
	for i, verdict := range verdicts {
		switch {
		case verdict.cause != "":
			pins := before[i].Held
			if !before[i].Holding {
				pins = s.newPins(groups[i])
			}
			for _, pin := range pins {
				pin.Cause = verdict.cause
				pin.LostAt = s.now
				lost = append(lost, pin)
			}
		case verdict.inDoubt && !before[i].Holding && slices.ContainsFunc(groups[i], s.isReplaced):
			next[i].Holding = true
			next[i].Held = s.newPins(groups[i])
		}
	}
	return lost
}

// isReplaced reports whether this reading takes the place of what is remembered of a group.
func (s *offsetsStep) isReplaced(group *Group) bool {
	_, answered := s.reading.Commits[group.Name]
	return answered || s.isGone(group.Name)
}
