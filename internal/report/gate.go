package report

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/text"
)

// Gate says whether brokers can be stopped now. It errs toward no.
type Gate struct {
	Verdict Verdict            `json:"status"`
	Safe    bool               `json:"safe"`
	Brokers []int32            `json:"without_brokers"`
	Topics  []risk.TopicImpact `json:"topics"`
	// Expendable is the harm that the policy accepts.
	Expendable       []risk.TopicImpact `json:"expendable_topics"`
	BrokenExpendable []string           `json:"already_broken_expendable_topics"`
	HaltedGroups     []string           `json:"halted_groups"`
	StopsQuorum      bool               `json:"stops_quorum"`
	Broken           []string           `json:"already_broken_topics"`
	// NotReady describes the other nodes that are down or behind.
	NotReady []string `json:"not_ready"`
	Unknown  []string `json:"unknown"`
	// Lasting is set if the answer cannot become yes by itself.
	Lasting bool        `json:"waiting_cannot_help"`
	Next    []plan.Step `json:"next"`

	// model is the reading that was judged.
	model *model.Model
	risks risk.Gate
}

// NewGate judges the loss of these brokers together, from one reading. A yes counts only after Confirm.
func NewGate(m *model.Model, brokers []int32) *Gate {
	// The lists are empty rather than nil, for JSON.
	g := &Gate{
		Brokers:          append([]int32{}, brokers...),
		Topics:           []risk.TopicImpact{},
		Expendable:       []risk.TopicImpact{},
		BrokenExpendable: []string{},
		HaltedGroups:     []string{},
		Broken:           []string{},
		NotReady:         []string{},
		Unknown:          m.Doubts(),
		Next:             []plan.Step{},
		model:            m,
	}

	if !m.Connected() {
		g.decide(false)
		return g
	}

	g.add(risk.NewGate(m, brokers))
	unsafe := g.risks.Unsafe()
	g.Lasting = unsafe && (g.risks.TooFewVoters || len(g.risks.ShortTopics) > 0)
	if !unsafe && risk.LacksVoterEvidence(m, brokers) {
		g.Unknown = append(g.Unknown, "before Kafka 3.3, nothing shows that the other controllers are alive now")
		g.Lasting = true
	}
	g.decide(unsafe)
	return g
}

// Confirm takes back a yes unless a later reading agrees, and shows that every other node has caught up meanwhile.
// That reading needs only the metadata, the pings and the quorum.
func (g *Gate) Confirm(later *model.Model) {
	if !g.Safe {
		return
	}
	g.Unknown = later.Doubts()
	if len(g.Unknown) == 0 && !risk.Agree(g.model, later) {
		g.Unknown = []string{"the brokers, the ISRs or the controllers changed between two readings"}
	}
	if len(g.Unknown) == 0 {
		late := risk.NotCaughtUp(g.model, later, g.Brokers)
		g.addNotReady("node %d has not caught up with the active controller", late)
	}
	g.decide(len(g.NotReady) > 0)
}

func (g *Gate) decide(unsafe bool) {
	g.Verdict = evidence{critical: unsafe, doubts: g.Unknown}.verdict()
	g.Safe = g.Verdict == Healthy
}

func (g *Gate) add(gate risk.Gate) {
	g.risks = gate
	g.Topics = append(g.Topics, gate.Impact.Topics...)
	g.Expendable = append(g.Expendable, gate.Impact.Expendable...)
	g.BrokenExpendable = append(g.BrokenExpendable, gate.BrokenExpendable...)
	for _, group := range gate.Impact.HaltedGroups {
		g.HaltedGroups = append(g.HaltedGroups, text.Label(group))
	}
	g.StopsQuorum = gate.StopsQuorum || gate.NoQuorum
	g.Broken = append(g.Broken, gate.Broken...)
	g.addNotReady("broker %d is down", gate.DownBrokers)
	g.addNotReady("broker %d has replicas that are not in sync", gate.OutOfSyncBrokers)
	g.addNotReady("controller %d is not following the leader", gate.MissingVoters)
	if len(g.Unknown) == 0 && gate.Impact.Incomplete() {
		g.Unknown = append(g.Unknown, "some topics changed while they were being read")
	}
}

func (g *Gate) addNotReady(format string, nodes []int32) {
	for _, id := range nodes {
		g.NotReady = append(g.NotReady, fmt.Sprintf(format, id))
	}
}

// Outcome implements Judgement.
func (g *Gate) Outcome() Verdict { return g.Verdict }

// Headline implements Judgement.
func (g *Gate) Headline() string {
	loss := "losing broker " + joinIDs(g.Brokers, ", ")
	switch {
	case g.Verdict == Healthy && len(g.Expendable) > 0:
		return "SAFE: " + loss + " would hit only " + text.Plural(len(g.Expendable), "expendable topic")
	case g.Verdict == Healthy:
		return "SAFE: " + loss + " would take no partition offline, stop no writes and halt no group"
	case g.Verdict == Unknown:
		return "UNKNOWN: " + g.Unknown[0]
	case g.risks.NoQuorum:
		return "NOT SAFE: the controllers have no quorum, so no leader would move and no broker could rejoin"
	case g.StopsQuorum:
		return "NOT SAFE: " + loss + " would leave too few controllers for a quorum"
	case len(g.Topics) > 0:
		topics := text.Plural(len(g.Topics), "topic")
		groups := text.Plural(len(g.HaltedGroups), "group")
		return fmt.Sprintf("NOT SAFE: %s would hit %s and halt %s", loss, topics, groups)
	case len(g.Broken) > 0:
		return "NOT SAFE: partitions are already offline or under min ISR in " + text.Plural(len(g.Broken), "topic")
	default:
		return "NOT SAFE: " + g.NotReady[0]
	}
}

func joinIDs(ids []int32, separator string) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(int(id))
	}
	return strings.Join(texts, separator)
}

// Print implements Report.
func (g *Gate) Print(out *Terminal) {
	out.Linef("%s", g.Headline())
	out.section("Topics hit:", describeTopics(g.Topics), namesPrinted)
	out.section("Groups halted:", g.HaltedGroups, namesPrinted)
	out.section("Already offline or under min ISR:", g.Broken, namesPrinted)
	out.section("Not ready:", g.NotReady, namesPrinted)
	out.section("Expendable topics hit:", describeTopics(g.Expendable), namesPrinted)
	out.section("Expendable, and already offline or under min ISR:", g.BrokenExpendable, namesPrinted)
	out.doubts(g.Unknown)

	if len(g.Next) == 0 {
		return
	}
	out.Blank()
	if g.Lasting {
		out.Linef("Waiting cannot make this safe. Next:")
	} else {
		out.Linef("Next:")
	}
	printSteps(out, g.Next)
}

func describeTopics(topics []risk.TopicImpact) []string {
	lines := make([]string, len(topics))
	for i, topic := range topics {
		lines[i] = topic.Topic + ": " + describeHarm(topic)
	}
	return lines
}

func describeHarm(topic risk.TopicImpact) string {
	var harms []string
	add := func(partitions []int32, harm string) {
		if len(partitions) > 0 {
			harms = append(harms, text.Plural(len(partitions), "partition")+" "+harm)
		}
	}
	add(topic.Offline, "offline")
	add(topic.MayBeUnclean, "of those losing records instead if the controllers' default is unclean election")
	add(topic.Unwritable, "refusing acks=all")
	add(topic.Unclean, "losing records to an unclean election")
	return strings.Join(harms, ", ")
}
