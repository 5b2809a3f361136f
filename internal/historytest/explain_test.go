package historytest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// explain tells what is wrong, how to see it again, and the history of the first group and topic concerned.
func (c *comparison) explain() string {
	var text strings.Builder
	fmt.Fprintf(&text, "at %.0f s, with -seed=%d (Read: %t, transactions: %t, a poll every %.0f s since %.0f s)\n",
		c.now, c.seed, c.mayRead, c.transactional, c.interval, c.startedAt)
	for _, m := range c.mismatches {
		fmt.Fprintf(&text, "WRONG %s %s: %s\n", m.about.group, m.about.topic, m.text)
	}

	about := c.mismatches[0].about
	for _, e := range c.events {
		if about.covers(subject{topic: e.topic}) {
			fmt.Fprintf(&text, "%6.0f s  %s\n", e.at, e.text)
		}
	}
	for _, p := range c.positions {
		if about.covers(p.subject()) {
			text.WriteString(describePosition(p))
			text.WriteString(c.reported.describe(p.subject()))
		}
	}
	return text.String()
}

// covers takes an empty part, on either side, to mean all.
func (s subject) covers(other subject) bool {
	sameGroup := s.group == "" || other.group == "" || s.group == other.group
	sameTopic := s.topic == "" || other.topic == "" || s.topic == other.topic
	return sameGroup && sameTopic
}

func describePosition(p *position) string {
	var text strings.Builder
	for _, b := range p.backlogs {
		commit := "no commit"
		if b.commit.Known {
			commit = fmt.Sprintf("commit %d since %.0f s", b.commit.Value, b.cursor.movedAt)
		}
		fmt.Fprintf(&text, "%s on %s/%d: %s; the log is from %d to %d, stable to %d\n",
			p.group.name, p.topic.name, b.log.number, commit, b.log.start, b.log.end(), b.log.stableEnd())
		text.WriteString(describeEntries(b.log, b.first()))
	}
	return text.String()
}

// describeEntries lists the first batches from an offset.
func describeEntries(log *partition, from int) string {
	const mostLines = 8

	var lines []string
	for offset := from; offset < log.end() && len(lines) < mostLines; offset++ {
		e := log.entries[offset]
		if offset == from || e != log.entries[offset-1] {
			const format = "  from %d: %s, arrived at %.0f s, stamped %.0f s\n"
			lines = append(lines, fmt.Sprintf(format, offset, e.kind, e.arrival, e.timestamp))
		}
	}
	return strings.Join(lines, "")
}

func (r report) describe(about subject) string {
	var lines []string
	for key, found := range r.series {
		if key.subject != about {
			continue
		}
		labels := maps.Clone(found.labels)
		delete(labels, "consumergroup")
		delete(labels, "topic")
		lines = append(lines, fmt.Sprintf("  reported %s %v %.7g\n", key.name, labels, found.value))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
