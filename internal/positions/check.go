package positions

import (
	"cmp"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/text"
)

// Flag says what is wrong with a commit. It is empty for a sound one.
type Flag string

// These are left out of the CSV.
const (
	ShareGroup     Flag = "share_group"
	UnusableName   Flag = "unusable_name"
	TopicDeleted   Flag = "topic_deleted"
	TopicRecreated Flag = "topic_recreated"
	PastEnd        Flag = "past_end"
)

// These are in it.
const (
	BeforeStart Flag = "before_start"
	LogShrunk   Flag = "log_shrunk"
	Unchecked   Flag = "unchecked"
)

// Refuses reports whether a commit with this flag is left out of the CSV.
func (f Flag) Refuses() bool { return f != "" && f != BeforeStart && f != LogShrunk && f != Unchecked }

// checker compares commits with the latest that is known of the logs.
type checker struct {
	at     history.Time
	topics map[string]*sheetTopic
}

func newChecker(latest *sheet) checker { return checker{at: latest.At, topics: latest.topicsByName()} }

func (c checker) newGroup(chosen choice) Group {
	group := Group{Name: text.Label(chosen.group.Name)}
	if chosen.group.Cause != "" {
		group.Loss = &Loss{Cause: chosen.group.Cause, SeenAt: timeOf(chosen.group.LostAt), Back: chosen.group.Back}
	}
	groupFlag := flagOfGroup(chosen.group)

	for run := range runs(chosen.commits) {
		position := Position{Topic: run[0].topic.Name, ReadAt: timeOf(run[0].readAt), Commits: make([]Commit, len(run))}
		for i, found := range run {
			flag := cmp.Or(groupFlag, c.flagOf(found))
			position.Commits[i] = Commit{
				Partition: found.partition,
				Offset:    found.offset,
				End:       found.end.Value,
				Flag:      flag,
			}
		}
		group.Positions = append(group.Positions, position)
	}
	return group
}

// flagOfGroup refuses a name that neither Kafka's tool nor a terminal can be given as it is.
func flagOfGroup(group *sheetGroup) Flag {
	switch {
	case group.Share:
		return ShareGroup
	case group.Name == "" || text.Printable(text.Label(group.Name)) != group.Name:
		return UnusableName
	default:
		return ""
	}
}

func (c checker) flagOf(found commit) Flag {
	topic := c.topics[found.topic.Name]
	var noID [16]byte
	switch {
	case found.readAt > c.at:
		return Unchecked
	case topic == nil:
		return TopicDeleted
	case found.topic.ID != noID && topic.ID != noID && found.topic.ID != topic.ID:
		return TopicRecreated
	case int(found.partition) >= len(topic.Ends):
		return TopicRecreated // A topic cannot lose partitions.
	}

	log := topic.log(found.partition)
	switch {
	case log.Known && found.offset > log.Value.End:
		return PastEnd
	case found.readAt < topic.ShrunkAt[found.partition], log.Known && found.end.Value > log.Value.End:
		return LogShrunk
	case !log.Known:
		return Unchecked
	case found.offset < log.Value.Start:
		return BeforeStart
	default:
		return ""
	}
}
