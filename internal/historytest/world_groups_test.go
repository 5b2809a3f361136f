package historytest

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

type mood string

const (
	keepingUp mood = "keeps up"
	gaining   mood = "gains"
	slow      mood = "is slow"
	hanging   mood = "hangs"
	poisoned  mood = "hangs on partition 0"
	dead      mood = "is dead"
)

const (
	throwAwayGroup = "console-consumer-4711"
	// farPastTheEnd is a commit that no log reaches.
	farPastTheEnd = 1_000_000
)

type group struct {
	name      string
	groupType string
	// subscribes is false for an application that uses assign(), and so has no members.
	subscribes bool
	consumers  []*consumer
}

// consumer is a group's reader of one topic. It reads committed records only.
type consumer struct {
	group *group
	topic *topic
	// commitsPosition is false for a consumer that commits its last record + 1, and so leaves markers unread.
	commitsPosition bool
	commitPeriod    float64
	// abandonedAt is when it dies for good.
	abandonedAt maybe.Of[float64]

	// staysSlow makes lag last long enough for its alert, which changing moods seldom do.
	staysSlow bool

	mood mood
	// It has read what arrived until reachedArrival.
	reachedArrival float64
	committedAt    float64
	cursors        [mostPartitions]cursor
}

// cursor is a consumer's place in one partition.
type cursor struct {
	neverCommits bool
	position     int
	afterRecord  maybe.Of[int]

	commit  maybe.Of[int]
	movedAt float64
	// These count what was deleted before it was committed.
	deletedOffsets int
	deletedAt      float64
	lostRecordsAt  maybe.Of[float64]
}

func (c *consumer) subject() subject {
	return subject{group: c.group.name, topic: c.topic.name}
}

func (c *consumer) assigned() bool {
	return c.group.subscribes && c.mood != dead
}

func (c *consumer) hasCommit() bool {
	for _, place := range c.cursors {
		if place.commit.Known {
			return true
		}
	}
	return false
}

func (w *world) newGroup(name string) *group {
	g := &group{name: name, groupType: cluster.ClassicGroup, subscribes: w.chance(0.7)}
	if g.subscribes && w.chance(0.5) {
		g.groupType = cluster.ConsumerGroup
	}
	w.note("", "%s is a %s group; members: %t", name, g.groupType, g.subscribes)

	neverCommits := w.chance(0.08)
	for _, t := range oneOf(w.random, w.topics[:1], w.topics[1:], w.topics) {
		g.consumers = append(g.consumers, w.newConsumer(g, t, neverCommits))
	}
	w.updateMembers(g)
	return g
}

func (w *world) newConsumer(g *group, t *topic, neverCommits bool) *consumer {
	c := &consumer{
		group:           g,
		topic:           t,
		commitsPosition: w.chance(0.5),
		commitPeriod:    oneOf(w.random, step, step, 30, 60),
		abandonedAt:     maybe.If(w.chance(0.15), w.random.Float64()*pastSeconds),
		staysSlow:       w.chance(0.12),
		mood:            keepingUp,
	}
	for number := range c.cursors {
		c.cursors[number].neverCommits = neverCommits || w.chance(0.1)
	}

	if w.chance(0.03) {
		c.cursors[0].neverCommits = true
		w.commit(c, t.partitions[0], farPastTheEnd)
	}
	w.note(t.name, "%s commits every %.0f s; its position: %t", g.name, c.commitPeriod, c.commitsPosition)
	return c
}

func (w *world) updateMembers(g *group) {
	if !g.subscribes {
		return
	}

	var topics []string
	for _, c := range g.consumers {
		if c.assigned() {
			topics = append(topics, c.topic.name)
		}
	}
	w.cluster.SetMembers(g.name, g.groupType, len(topics), topics...)
}

func (w *world) consume(g *group) {
	if g.subscribes && w.aboutEvery(1800) {
		w.cluster.ReplaceMembers(g.name)
		w.note("", "%s is deployed", g.name)
	}

	for _, c := range g.consumers {
		w.perhapsChangeMood(c)
		if c.mood == dead || c.mood == hanging {
			continue
		}
		w.read(c)
		if w.now-c.committedAt >= c.commitPeriod {
			w.commitAll(c)
		}
	}
}

func (w *world) perhapsChangeMood(c *consumer) {
	next := c.mood
	if w.aboutEvery(700) {
		next = oneOf(w.random, keepingUp, keepingUp, gaining, slow, slow, hanging, poisoned, dead, dead)
	}
	if c.staysSlow {
		next = slow
	}
	if c.abandonedAt.Known && w.now >= c.abandonedAt.Value {
		next = dead
	}
	if next == c.mood {
		return
	}

	c.mood = next
	w.updateMembers(c.group)
	w.note(c.topic.name, "%s %s", c.group.name, next)
}

func (w *world) read(c *consumer) {
	switch c.mood {
	case slow:
		c.reachedArrival += step / 5
	case gaining:
		c.reachedArrival = min(w.now, c.reachedArrival+2*step)
	default:
		c.reachedArrival = w.now
	}

	for _, p := range c.topic.partitions {
		if c.mood == poisoned && p.number == 0 {
			continue
		}

		place := &c.cursors[p.number]
		place.position = max(place.position, p.start)
		for place.position < p.stableEnd() && p.entries[place.position].arrival <= c.reachedArrival {
			if p.entries[place.position].isRecord() {
				place.afterRecord = maybe.Known(place.position + 1)
			}
			place.position++
		}
	}
}

func (w *world) commitAll(c *consumer) {
	c.committedAt = w.now
	for _, p := range c.topic.partitions {
		place := &c.cursors[p.number]
		offset := place.afterRecord
		if c.commitsPosition {
			offset = maybe.Known(place.position)
		}
		if offset.Known && !place.neverCommits {
			w.commit(c, p, offset.Value)
		}
	}
}

func (w *world) commit(c *consumer, p *partition, offset int) {
	place := &c.cursors[p.number]
	if maybe.Is(place.commit, offset) {
		return
	}

	w.cluster.Commit(c.group.name, c.topic.name, p.number, int64(offset))
	place.commit = maybe.Known(offset)
	place.movedAt = w.now
}

// recordLosses notes what each consumer loses when a log's start moves on.
func (w *world) recordLosses(t *topic, p *partition, newStart int) {
	for _, g := range w.groups {
		for _, c := range g.consumers {
			if c.topic != t {
				continue
			}

			place := &c.cursors[p.number]
			from := max(place.commit.Or(0), p.start)
			place.deletedOffsets += max(0, newStart-from)
			if newStart > from {
				place.deletedAt = w.now
			}
			if p.firstRecord(from, newStart).Known {
				place.lostRecordsAt = maybe.Known(w.now)
			}
		}
	}
}
