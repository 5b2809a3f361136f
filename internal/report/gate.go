package report

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/text"
)

// Gate says whether brokers can be stopped now. It errs toward no.
type Gate struct {
	Verdict      Verdict            `json:"status"`
	Safe         bool               `json:"safe"`
	Brokers      []int32            `json:"without_brokers"`
	Topics       []risk.TopicImpact `json:"topics"`
	HaltedGroups []string           `json:"halted_groups"`
	StopsQuorum  bool               `json:"stops_quorum"`
	Broken       []string           `json:"already_broken_topics"`
	Unknown      []string           `json:"unknown"`
}

// NewGate judges the loss of these brokers together.
func NewGate(m *model.Model, brokers []int32) *Gate {
	// The lists are empty rather than nil, for JSON.
	g := &Gate{
		Brokers:      append([]int32{}, brokers...),
		Topics:       []risk.TopicImpact{},
		HaltedGroups: []string{},
		Broken:       []string{},
		Unknown:      m.Doubts(),
	}

	unsafe := false
	if m.Connected() {
		gate := risk.NewGate(m, brokers)
		g.add(gate)
		unsafe = gate.Unsafe()
	}
	g.Verdict = evidence{critical: unsafe, doubts: g.Unknown}.verdict()
	g.Safe = g.Verdict == Healthy
	return g
}

func (g *Gate) add(gate risk.Gate) {
	g.Topics = append(g.Topics, gate.Impact.Topics...)
	for _, group := range gate.Impact.HaltedGroups {
		g.HaltedGroups = append(g.HaltedGroups, text.Label(group))
	}
	g.StopsQuorum = gate.StopsQuorum
	g.Broken = append(g.Broken, gate.Broken...)
	if len(g.Unknown) == 0 && gate.Impact.Incomplete() {
		g.Unknown = append(g.Unknown, "some topics changed while they were being read")
	}
}

// Outcome implements Judgement.
func (g *Gate) Outcome() Verdict { return g.Verdict }

// Headline implements Judgement.
func (g *Gate) Headline() string {
	ids := make([]string, len(g.Brokers))
	for i, id := range g.Brokers {
		ids[i] = strconv.Itoa(int(id))
	}
	loss := "losing broker " + strings.Join(ids, ", ")

	switch {
	case g.Verdict == Healthy:
		return "SAFE: " + loss + " would take no partition offline, stop no writes and halt no group"
	case g.Verdict == Unknown:
		return "UNKNOWN: " + g.Unknown[0]
	case g.StopsQuorum:
		return "NOT SAFE: " + loss + " would leave too few controllers for a quorum"
	case len(g.Topics) == 0:
		return "NOT SAFE: partitions are already offline or under min ISR in " + text.Plural(len(g.Broken), "topic")
	default:
		topics := text.Plural(len(g.Topics), "topic")
		groups := text.Plural(len(g.HaltedGroups), "group")
		return fmt.Sprintf("NOT SAFE: %s would hit %s and halt %s", loss, topics, groups)
	}
}

// Print implements Report.
func (g *Gate) Print(out *Terminal) {
	topics := make([]string, len(g.Topics))
	for i, topic := range g.Topics {
		topics[i] = topic.Topic + ": " + describeHarm(topic)
	}

	out.Linef("%s", g.Headline())
	out.section("Topics hit:", topics, namesPrinted)
	out.section("Groups halted:", g.HaltedGroups, namesPrinted)
	out.section("Already offline or under min ISR:", g.Broken, namesPrinted)
	out.doubts(g.Unknown)
	if g.Verdict == Critical && !g.StopsQuorum {
		out.Blank()
		out.Linef("Next: if replicas are catching up, wait with --wait. " +
			"If there are too few, add some with `kafka-lookout plan`.")
	}
}

func describeHarm(topic risk.TopicImpact) string {
	var harms []string
	add := func(partitions []int32, harm string) {
		if len(partitions) > 0 {
			harms = append(harms, text.Plural(len(partitions), "partition")+" "+harm)
		}
	}
	add(topic.Offline, "offline")
	add(topic.Unwritable, "refusing acks=all")
	add(topic.Unclean, "losing records to an unclean election")
	return strings.Join(harms, ", ")
}
