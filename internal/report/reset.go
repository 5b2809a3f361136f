package report

import (
	"fmt"
	"time"

	"github.com/prometheus/common/model"

	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/text"
)

// Reset is how to put saved positions back with Kafka's own tool, and what to know of them first.
type Reset struct {
	Summary   string          `json:"summary"`
	Positions []ResetPosition `json:"positions"`
	// LeftOut has the commits that are not in the CSV, and Flagged those that are in it despite a doubt.
	LeftOut []FlaggedCommit `json:"left_out"`
	Flagged []FlaggedCommit `json:"flagged"`
	// Problems tells of the files that are damaged or missing.
	Problems []string    `json:"problems"`
	Steps    []plan.Step `json:"steps"`

	now time.Time
}

// ResetPosition is the commits of a group in one topic that the CSV has.
type ResetPosition struct {
	Group      string          `json:"group"`
	Topic      string          `json:"topic"`
	Partitions int             `json:"partitions"`
	ReadAt     time.Time       `json:"read_at"`
	Loss       *positions.Loss `json:"loss,omitempty"`
}

// FlaggedCommit is a commit with what is wrong with it.
type FlaggedCommit struct {
	Group     string         `json:"group"`
	Topic     string         `json:"topic"`
	Partition int32          `json:"partition"`
	Offset    int64          `json:"offset"`
	Flag      positions.Flag `json:"flag"`
}

// NewReset describes an answer. It shows times in the zone of now.
func NewReset(answer *positions.Answer, tools plan.Tools, now time.Time) *Reset {
	r := &Reset{
		Positions: make([]ResetPosition, 0, len(answer.Groups)),
		LeftOut:   []FlaggedCommit{},
		Flagged:   []FlaggedCommit{},
		Problems:  append([]string{}, answer.Problems...),
		now:       now,
	}
	var names []string
	for _, group := range answer.Groups {
		before := len(r.Positions)
		for _, position := range group.Positions {
			r.add(group, position)
		}
		if len(r.Positions) > before {
			names = append(names, group.Name)
		}
	}
	r.Steps = tools.ResetSteps(names, answer.Lost)
	r.Summary = r.summarize(answer, len(names), tools)
	if answer.StillLost > 0 {
		const warning = "WARNING: a loss of commits has not been repaired for %s. Their positions from after it " +
			"may skip records, or be missing; --lost gives those from before. "
		r.Summary = fmt.Sprintf(warning, text.Plural(answer.StillLost, "group")) + r.Summary
	}
	return r
}

func (r *Reset) add(group positions.Group, position positions.Position) {
	usable := ResetPosition{Group: group.Name, Topic: position.Topic, ReadAt: position.ReadAt, Loss: group.Loss}
	for _, commit := range position.Commits {
		flagged := FlaggedCommit{
			Group:     group.Name,
			Topic:     position.Topic,
			Partition: commit.Partition,
			Offset:    commit.Offset,
			Flag:      commit.Flag,
		}
		if commit.Flag.Refuses() {
			r.LeftOut = append(r.LeftOut, flagged)
			continue
		}
		usable.Partitions++
		if commit.Flag != "" {
			r.Flagged = append(r.Flagged, flagged)
		}
	}
	if usable.Partitions > 0 {
		r.Positions = append(r.Positions, usable)
	}
}

func (r *Reset) summarize(answer *positions.Answer, groups int, tools plan.Tools) string {
	if groups == 0 {
		return "None of these positions can be put back."
	}
	oldest := r.Positions[0].ReadAt
	for _, position := range r.Positions {
		if position.ReadAt.Before(oldest) {
			oldest = position.ReadAt
		}
	}

	when := "as last read by " + r.clock(answer.At)
	others := "Only --group gives the last positions of %s that Kafka did not list then."
	if answer.Lost {
		when = "from before the loss"
		others = "That leaves out %s whose commits are back."
	}
	summary := fmt.Sprintf("These are the positions of %s in cluster %s, %s. The oldest was read %s.",
		text.Plural(groups, "group"), answer.ClusterID, when, r.ago(oldest))
	if answer.OtherGroups > 0 {
		summary += " " + fmt.Sprintf(others, text.Plural(answer.OtherGroups, "group"))
	}
	summary += " They were checked against the logs as of " + r.ago(answer.CheckedAt) +
		". Save standard output as offsets.csv, and run these beside it."
	if tools.Properties != "" {
		summary += " They log in with " + tools.Properties + ", which needs Read on the groups and their topics."
	}
	return summary
}

func (r *Reset) clock(t time.Time) string { return positions.Clock(t.In(r.now.Location())) }

func (r *Reset) ago(t time.Time) string {
	age := max(0, r.now.Sub(t)).Round(time.Second)
	return model.Duration(age).String() + " ago"
}

// Print implements Report.
func (r *Reset) Print(out *Terminal) {
	out.Linef("%s", r.Summary)
	printSection(out, "Positions:", r.Positions, r.describePosition)
	printSection(out, "Left out of the file, so these are not reset:", r.LeftOut, describeFlag)
	printSection(out, "In the file, but note:", r.Flagged, describeFlag)
	out.section("Some saved positions could not be read, so these may be older or fewer:", r.Problems, namesPrinted)
	printSteps(out, r.Steps)
}

// printSection describes only the items that are shown.
func printSection[T any](out *Terminal, title string, items []T, describe func(T) string) {
	lines := make([]string, len(items))
	for i, item := range items[:min(len(items), namesPrinted)] {
		lines[i] = describe(item)
	}
	out.section(title, lines, namesPrinted)
}

func (r *Reset) describePosition(p ResetPosition) string {
	partitions := text.Plural(p.Partitions, "partition")
	line := fmt.Sprintf(
		"%q on %s: %s, read at %s (%s)",
		p.Group,
		p.Topic,
		partitions,
		r.clock(p.ReadAt),
		r.ago(p.ReadAt),
	)
	if p.Loss == nil {
		return line
	}
	line += fmt.Sprintf("; %s, seen %s", p.Loss.Reason(), r.ago(p.Loss.SeenAt))
	if p.Loss.Back {
		line += "; its commits are already back"
	}
	return line
}

func describeFlag(c FlaggedCommit) string {
	return fmt.Sprintf("%q on %s-%d at %d: %s", c.Group, c.Topic, c.Partition, c.Offset, flagTexts[c.Flag])
}

var flagTexts = map[positions.Flag]string{
	positions.ShareGroup:     "a share group cannot be reset from this file; see kafka-share-groups.sh",
	positions.UnusableName:   "the group's name is empty or not printable, so no command can name it",
	positions.TopicDeleted:   "the topic is gone, or hidden from the daemon",
	positions.TopicRecreated: "the topic was re-created, so this offset would be another record",
	positions.PastEnd:        "it is past the end of the log, which has been truncated or re-created",
	positions.BeforeStart:    "the log now starts later, so the group resumes at the oldest record that is left",
	positions.LogShrunk:      "the log has since lost its end, so this may skip new records; --to-earliest skips none",
	positions.Unchecked:      "the log could not be read, so the offset may be outside it",
}
