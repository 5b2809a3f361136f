package plan

import (
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"
)

const stopIfOffline = " If this lists offline partitions, it changes nothing: bring them back, and repeat it."

// Tools says how Kafka's own tools are to be run.
type Tools struct {
	Bootstrap string
	// Properties is the path of their client.properties, or empty on an open cluster.
	Properties string
	// Throttle is the copy rate in bytes a second.
	Throttle int64
}

// Step is one thing to do, with the commands that do it.
type Step struct {
	Text     string   `json:"text"`
	Commands []string `json:"commands"`
}

// Steps returns how to apply the plan, saved as plan.json, in an order that stops no writes.
func (p *Plan) Steps(tools Tools) []Step {
	if len(p.Moves) == 0 {
		return []Step{}
	}
	var lower, raise []string
	for _, change := range p.MinISR {
		lower = append(lower, tools.ChangeMinISR(change.Topic, change.Now, change.During)...)
		raise = append(raise, tools.ChangeMinISR(change.Topic, change.During, change.After)...)
	}

	return withCommands([]Step{
		{
			Text: "Lower min ISR. It counts in full once replicas are added, " +
				"so writes and commits would fail until the copy is done." + stopIfOffline,
			Commands: lower,
		},
		{
			Text: "Start the copy, and keep the old assignment. The throttle must be above the topics' write rate.",
			Commands: []string{
				tools.reassign("plan.json", fmt.Sprintf("--execute --throttle %d | tee execute.log", tools.Throttle)),
				"[ -s rollback.json ] || grep -m 1 '^{' execute.log > rollback.json",
			},
		},
		{
			Text:     "Repeat this until every partition is completed. That is what removes the throttle.",
			Commands: []string{tools.reassign("plan.json", "--verify")},
		},
		{Text: "Elect the preferred leaders.", Commands: []string{tools.electLeaders("plan.json")}},
		{Text: "Set min ISR for the new replicas." + stopIfOffline, Commands: raise},
	})
}

// Rollback returns how to undo the Steps, however far they got.
func (p *Plan) Rollback(tools Tools) []Step {
	if len(p.Moves) == 0 {
		return []Step{}
	}
	var lower, restore []string
	for _, change := range p.MinISR {
		lower = append(lower, tools.ChangeMinISR(change.Topic, change.After, change.During)...)
		restore = append(restore, tools.ChangeMinISR(change.Topic, change.During, change.Now)...)
	}

	return withCommands([]Step{
		{Text: "Stop any copy that is still running.", Commands: []string{tools.reassign("plan.json", "--cancel")}},
		{Text: "If you have raised min ISR, lower it again." + stopIfOffline, Commands: lower},
		{
			Text: "Go back to the old assignment, and verify until it is completed.",
			Commands: []string{
				tools.reassign("rollback.json", "--execute"),
				tools.reassign("rollback.json", "--verify"),
			},
		},
		{Text: "Put the old min ISR back." + stopIfOffline, Commands: restore},
	})
}

func withCommands(steps []Step) []Step {
	return slices.DeleteFunc(steps, func(s Step) bool { return len(s.Commands) == 0 })
}

// connection takes the flag under which the tool expects its properties.
func (t Tools) connection(propertiesFlag string) string {
	flags := "--bootstrap-server " + shellescape.Quote(t.Bootstrap)
	if t.Properties != "" {
		flags += " " + propertiesFlag + " " + shellescape.Quote(t.Properties)
	}
	return flags
}

func (t Tools) reassign(file, action string) string {
	const format = "kafka-reassign-partitions.sh %s --reassignment-json-file %s %s"
	return fmt.Sprintf(format, t.connection("--command-config"), file, action)
}

func (t Tools) electLeaders(file string) string {
	const format = "kafka-leader-election.sh %s --election-type preferred --path-to-json-file %s"
	return fmt.Sprintf(format, t.connection("--admin.config"), file)
}

// ChangeMinISR returns no command if there is nothing to change. The change erases the eligible
// leader replicas, which would keep an offline partition offline after its broker returns.
// A broker may have died since the plan was made, so the command looks for itself.
func (t Tools) ChangeMinISR(topic string, from, to int) []string {
	if from == to {
		return nil
	}
	const format = "kafka-topics.sh %[1]s --describe --topic %[2]s --unavailable-partitions > offline.txt && " +
		"! grep Partition offline.txt && " +
		"kafka-configs.sh %[1]s --alter --entity-type topics --entity-name %[2]s --add-config min.insync.replicas=%[3]d"
	return []string{fmt.Sprintf(format, t.connection("--command-config"), shellescape.Quote(topic), to)}
}
