package report

import (
	"fmt"

	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/text"
)

// Repair is how to apply a plan with Kafka's own tools, and how to undo it.
type Repair struct {
	Summary  string      `json:"summary"`
	Steps    []plan.Step `json:"steps"`
	Rollback []plan.Step `json:"rollback"`
}

// NewRepair describes a plan.
func NewRepair(p *plan.Plan, tools plan.Tools) *Repair {
	return &Repair{Summary: summarize(p, tools), Steps: p.Steps(tools), Rollback: p.Rollback(tools)}
}

func summarize(p *plan.Plan, tools plan.Tools) string {
	if len(p.Moves) == 0 {
		const format = "Nothing to do: every partition has at least %s, " +
			"and preferred leaders are as even as they can be."
		return fmt.Sprintf(format, text.Plural(p.ReplicationFactor, "replica"))
	}

	const format = "This changes %s, and copies %s, for a replication factor of %d. " +
		"Save standard output as plan.json in an empty directory, and run these there."
	partitions := text.Plural(len(p.Moves), "partition")
	replicas := text.Plural(p.NewReplicas, "new replica")
	summary := fmt.Sprintf(format, partitions, replicas, p.ReplicationFactor)
	if tools.Properties != "" {
		summary += " They log in with " + tools.Properties +
			", which needs Alter and AlterConfigs: more than the monitor has."
	}
	return summary
}

// Print implements Report.
func (r *Repair) Print(out *Terminal) {
	out.Linef("%s", r.Summary)
	printSteps(out, r.Steps)
	if len(r.Rollback) > 0 {
		out.Blank()
		out.Linef("To roll back:")
		printSteps(out, r.Rollback)
	}
}

func printSteps(out *Terminal, steps []plan.Step) {
	for i, step := range steps {
		out.Blank()
		out.Linef("%d. %s", i+1, step.Text)
		for _, command := range step.Commands {
			out.Linef("     %s", command)
		}
	}
}
