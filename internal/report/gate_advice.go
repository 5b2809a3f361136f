package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/risk"
)

// Commands says how the commands in an advice reach the cluster.
type Commands struct {
	// Flags are our own, as the user gave them.
	Flags []string
	// CheckFlags are those that only `check` takes.
	CheckFlags []string
	Tools      plan.Tools
}

func (c Commands) ours(name string, flags ...string) string {
	return shellescape.QuoteCommand(slices.Concat([]string{"kafka-lookout", name}, c.Flags, flags))
}

func (c Commands) gate(nodes []int32) string {
	return c.ours("check", slices.Concat(c.CheckFlags, []string{"--without-broker", joinIDs(nodes, ",")})...)
}

func (c Commands) waitForGate(nodes []int32) string {
	return c.gate(nodes) + " --wait 15m"
}

// Advise says what would turn a no into a yes.
func (g *Gate) Advise(commands Commands) {
	switch {
	case g.Verdict != Critical:
	case g.risks.TooFewVoters:
		const format = "The quorum needs %d of its %d controllers. Stop fewer at once, or run at least three."
		quorum := g.model.Quorum
		g.addStep(fmt.Sprintf(format, quorum.Majority(), len(quorum.Voters)))
	case g.Lasting:
		g.adviseOnReplicas(commands)
	default:
		g.adviseWaiting(commands)
	}
}

func (g *Gate) addStep(text string, commands ...string) {
	g.Next = append(g.Next, plan.Step{Text: text, Commands: append([]string{}, commands...)})
}

func (g *Gate) adviseWaiting(commands Commands) {
	g.addStep("Start whatever is down, and wait until all has caught up.", commands.waitForGate(g.Brokers))

	absent := slices.Concat(g.risks.DownBrokers, g.risks.MissingVoters)
	if len(absent) == 0 {
		return
	}
	together := slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Brokers, absent))))
	if !risk.NewGate(g.model, together).Unsafe() {
		g.addStep("Or, if that is to stay down, count it as lost too.", commands.waitForGate(together))
	}
}

func (g *Gate) adviseOnReplicas(commands Commands) {
	m := g.model
	brokersLeft := 0
	for _, broker := range m.Brokers {
		if !slices.Contains(g.Brokers, broker.ID) {
			brokersLeft++
		}
	}
	if brokersLeft == 0 {
		g.addStep("No broker would be left. Stop fewer at once, or add one.")
		return
	}
	// Kafka forgets who may lead an offline partition when its topic's min ISR changes.
	isUnsettled := func(t *model.Topic) bool { return t.UnderReplicated > 0 || !t.Config.Known }
	if slices.ContainsFunc(g.risks.ShortTopics, isUnsettled) || m.Quorum.Lost() {
		const text = "Start whatever is down. Once all is in sync, this says how to mend the topics with too few replicas."
		g.addStep(text, commands.gate(g.Brokers))
		return
	}

	var lower []string
	var toGrow []*model.Topic
	for _, topic := range g.risks.ShortTopics {
		minISR := min(topic.Config.Value.MinISR, brokersLeft)
		lower = append(lower, commands.Tools.ChangeMinISR(topic.Name, topic.Config.Value.MinISR, minISR)...)
		if !g.survives(topic, nil, minISR) {
			toGrow = append(toGrow, topic)
		}
	}
	if len(lower) > 0 {
		g.addStep("Lower min ISR to the number of brokers that would be left. Or else add a broker.", lower...)
	}
	if len(toGrow) > 0 {
		g.adviseMoreReplicas(commands, toGrow, brokersLeft)
	}
}

// adviseMoreReplicas names the lowest replication factor whose plan would open the gate.
func (g *Gate) adviseMoreReplicas(commands Commands, topics []*model.Topic, brokersLeft int) {
	var names []string
	for _, topic := range topics {
		names = append(names, topic.Name)
	}

	brokers := len(g.model.Topology.LiveBrokers())
	for factor := min(usualReplicationFactor, brokers); factor <= brokers; factor++ {
		p, err := plan.New(g.model, names, factor)
		if err != nil {
			g.addStep(fmt.Sprintf("Some topics need more replicas, which cannot be planned yet: %v.", err))
			return
		}
		if !g.survivesAfter(p, topics, brokersLeft) {
			continue
		}
		flags := []string{"--topic", strings.Join(names, ","), "--replication-factor", strconv.Itoa(factor)}
		g.addStep("Add replicas, with the steps that this prints.", commands.ours("plan", flags...)+" > plan.json")
		return
	}
	g.addStep("No replication factor is enough for that loss. Stop fewer brokers at once, or add some.")
}

const usualReplicationFactor = 3

func (g *Gate) survivesAfter(p *plan.Plan, topics []*model.Topic, brokersLeft int) bool {
	moves := map[string][]plan.Move{}
	for _, move := range p.Moves {
		moves[move.Topic] = append(moves[move.Topic], move)
	}
	raised := map[string]int{}
	for _, change := range p.MinISR {
		if change.After > change.Now {
			raised[change.Topic] = change.After
		}
	}

	for _, topic := range topics {
		minISR := max(min(topic.Config.Value.MinISR, brokersLeft), raised[topic.Name])
		if !g.survives(topic, moves[topic.Name], minISR) {
			return false
		}
	}
	return true
}

// survives reports whether the topic would take acks=all after the loss, given these moves and this min ISR.
func (g *Gate) survives(topic *model.Topic, moves []plan.Move, minISR int) bool {
	lists := make([][]int32, len(topic.Partitions))
	for i, partition := range topic.Partitions {
		lists[i] = partition.Replicas
	}
	for _, move := range moves {
		lists[move.Partition] = move.Replicas
	}
	return !slices.ContainsFunc(lists, func(replicas []int32) bool {
		return !risk.EnoughReplicas(g.model.Topology, replicas, minISR, g.Brokers)
	})
}
