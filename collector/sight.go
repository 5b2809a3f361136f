package collector

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// A backlog that is this much older than an alert is not what raised it.
const leftoverAge = time.Hour

// subject is what a series or an alert is about, by its labels. Any of them may be empty.
type subject struct {
	group  string
	topic  string
	broker string
	path   string
	rack   string
}

func newSubject(label func(name string) string) subject {
	return subject{
		group:  label("consumergroup"),
		topic:  label("topic"),
		broker: label("broker"),
		path:   label("path"),
		rack:   label("rack"),
	}
}

// sight is what must have been read before a missing series means that there is nothing to report.
type sight uint8

const (
	metadataIsRead sight = iota
	settingsAreRead
	sizeIsRead
	disksAreRead
	rackLossIsKnown
	quorumIsRead
	votersAreRead
	followersAreRead
	transactionsAreRead
	offsetsRetentionIsRead
	writesAreRead
	groupsAreListed
	allGroupsAreRead
	// groupIsKnown needs only to know whether it exists.
	groupIsKnown
	coordinatorIsKnown
	// positionIsRead needs the commits and all logs.
	positionIsRead
	// progressIsRead needs only the logs that had a backlog. It is for what takes some watching to tell.
	progressIsRead
	// aBacklogIsRead needs only one of those. It is for what excuses bad news, and must not outlast its being held.
	aBacklogIsRead
)

// CanJudge reports whether a metric, as it is now, could disprove an alert with these
// labels that an earlier process raised. That process may have seen more of the past.
func (v *View) CanJudge(name string, label func(name string) string, age time.Duration) bool {
	metric, inCatalog := Lookup(name)
	if inCatalog && metric.Has(live) && !metric.IsHeld() {
		return true
	}

	about := newSubject(label)
	switch metric.Hold.until {
	case progressIsRead:
		return v.sees(positionIsRead, about) && !v.mayBeInOldTrouble(about, age)
	case writesAreRead:
		return v.sees(writesAreRead, about) && !mayBeInOldSilence(v.Model.Topic(about.topic))
	default:
		return v.sees(metric.Hold.until, about)
	}
}

// mayBeInOldSilence reports whether a topic with a max_silence has had no write since we began. It may be nil.
func mayBeInOldSilence(topic *model.Topic) bool {
	return topic != nil && topic.Terms.MaxSilence > 0 && !topic.Terms.Ignore && topic.Traffic.Written.Or(0) == 0
}

// mayBeInOldTrouble passes over the leftover commits of a group that is seen to work on other topics.
func (v *View) mayBeInOldTrouble(about subject, alertAge time.Duration) bool {
	works := v.anyPosition(about, (*model.Position).HasMoved)
	return v.anyPosition(about, func(p *model.Position) bool {
		isLeftover := works && p.MinTimeLag() > alertAge+leftoverAge
		return p.MayBeInOldTrouble() && !isLeftover
	})
}

// SeesKafka reports whether the metadata and the groups are current.
func (v *View) SeesKafka() bool {
	return v.Model.Source(model.MetadataSource).OK() && v.sees(groupsAreListed, subject{})
}

// ListsAllGroups reports whether no group could be missing from the metrics.
func (v *View) ListsAllGroups() bool { return maybe.Is(v.Model.UnlistedOffsetsPartitions, 0) }

// seesAllOf spares a healthy cluster a walk over its topics and groups.
func (v *View) seesAllOf(needed sight) bool {
	switch needed {
	case groupIsKnown, positionIsRead, progressIsRead, aBacklogIsRead:
		return v.Model.SeesAllGroups() && len(v.Model.Topics) > 0
	case metadataIsRead:
		return v.Model.Connected() && len(v.Model.Topics) > 0
	default:
		return false
	}
}

func (v *View) sees(needed sight, about subject) bool {
	m := v.Model
	if !m.Connected() {
		return false
	}
	// Topics that are all gone have been hidden by an ACL, and with them the replicas of a dead broker.
	if len(m.Topics) == 0 && about != (subject{}) {
		return false
	}

	topic := m.Topic(about.topic)
	switch needed {
	case settingsAreRead:
		// A full ISR is never under its minimum, whatever that is.
		return topic == nil || topic.Config.Known || m.SeesConfigs && topic.UnderReplicated == 0
	case writesAreRead:
		return topic == nil || topic.Terms.MaxSilence == 0 || topic.Traffic.Silence.Known
	case sizeIsRead:
		return topic == nil || topic.Bytes().Known
	case disksAreRead:
		return v.seesDisks(about.broker)
	case rackLossIsKnown:
		return m.SeesConfigs
	case quorumIsRead:
		return m.Quorum.WasRead
	case votersAreRead:
		return m.Quorum.SpareVoters.Known
	case followersAreRead:
		return m.SeesFollowers
	case transactionsAreRead:
		return m.SeesTransactions
	case offsetsRetentionIsRead:
		return m.OffsetsRetention.Known
	case groupsAreListed:
		return m.UnlistedOffsetsPartitions.Known
	case allGroupsAreRead:
		return m.SeesAllGroups()
	case groupIsKnown, coordinatorIsKnown, positionIsRead, progressIsRead, aBacklogIsRead:
		return v.seesGroup(needed, about)
	default:
		return true
	}
}

// seesDisks is true of a broker that is no longer part of the cluster.
func (v *View) seesDisks(label string) bool {
	exists := slices.ContainsFunc(v.Model.Brokers, func(b model.Broker) bool { return idLabel(b.ID) == label })
	hasDir := func(dir cluster.LogDir) bool { return idLabel(dir.Broker) == label }
	return !exists || slices.ContainsFunc(v.Model.LogDirs, hasDir)
}

func (v *View) seesGroup(needed sight, about subject) bool {
	group := v.Selected.groupsByLabel()[about.group]
	switch {
	case group == nil:
		return v.Model.WouldKnowGroup(about.group)
	case needed == groupIsKnown:
		return true
	case needed == coordinatorIsKnown:
		return group.CoordinatorAvailable.Known
	case !group.Positions.Known:
		return false
	case needed == positionIsRead:
		return !v.anyPosition(about, func(p *model.Position) bool { return !p.SeesLogs() })
	case needed == progressIsRead:
		return !v.anyPosition(about, (*model.Position).HasHiddenBacklog)
	default:
		return !v.anyPosition(about, func(p *model.Position) bool { return p.HasHiddenBacklog() && !p.HasBacklog })
	}
}

// anyPosition tests the subject's position or, if it names no topic, all of its group's.
func (v *View) anyPosition(about subject, test func(*model.Position) bool) bool {
	group := v.Selected.groupsByLabel()[about.group]
	if group == nil {
		return false
	}
	for position := range v.Selected.Positions(group) {
		isMeant := about.topic == "" || about.topic == position.Topic.Label
		if isMeant && test(position) {
			return true
		}
	}
	return false
}

func (s *Selection) indexGroups() map[string]*model.Group {
	groups := make(map[string]*model.Group, len(s.Groups))
	for _, group := range s.Groups {
		groups[group.Label] = group
	}
	return groups
}
