package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/risk"
)

// repair is how to apply a plan with Kafka's own tools, and how to undo it.
type repair struct {
	Summary  string `json:"summary"`
	Steps    []step `json:"steps"`
	Rollback []step `json:"rollback"`
}

type step struct {
	Text     string   `json:"text"`
	Commands []string `json:"commands"`
}

func newRepair(plan *risk.Plan, settings config.Cluster, throttle int64) *repair {
	if len(plan.Moves) == 0 {
		return &repair{
			Summary: fmt.Sprintf("Nothing to do: every partition has at least %s, and preferred leaders are as even as they can be.", plural(plan.ReplicationFactor, "replica")),
			Steps:   []step{}, Rollback: []step{},
		}
	}
	connection := "--bootstrap-server " + shellQuote(settings.Brokers.String())
	forElection, rights := connection, ""
	if path := string(settings.ClientProperties); path != "" || settings.TLS != (config.TLS{}) || settings.SASL.Mechanism != "" {
		if path, _ = filepath.Abs(path); settings.ClientProperties == "" {
			path = "admin.properties"
		}
		rights = " They log in with " + path + ", which needs Alter and AlterConfigs: more than the monitor has."
		connection, forElection = connection+" --command-config "+shellQuote(path), connection+" --admin.config "+shellQuote(path)
	}
	reassign := func(file, action string) string {
		return fmt.Sprintf("kafka-reassign-partitions.sh %s --reassignment-json-file %s %s", connection, file, action)
	}
	var lower, raise, undo, restore []string
	for _, change := range plan.MinISR {
		set := func(commands []string, from, to int) []string {
			if from == to {
				return commands
			}
			return append(commands, fmt.Sprintf("kafka-configs.sh %s --alter --entity-type topics --entity-name %s --add-config min.insync.replicas=%d",
				connection, shellQuote(change.Topic), to))
		}
		lower = set(lower, change.Now, change.During)
		raise = set(raise, change.During, change.After)
		restore = set(restore, change.During, change.Now)
		undo = set(undo, change.After, change.During)
	}

	return &repair{
		Summary: fmt.Sprintf("This changes %s, and copies %s, for a replication factor of %d. Save standard output as plan.json in an empty directory, and run these there.%s",
			plural(len(plan.Moves), "partition"), plural(plan.NewReplicas, "new replica"), plan.ReplicationFactor, rights),
		Steps: withCommands(
			step{"Lower min ISR. It counts in full once replicas are added, so writes and commits would fail until the copy is done.", lower},
			step{"Start the copy, and keep the old assignment. The throttle must be above the topics' write rate.", []string{
				reassign("plan.json", fmt.Sprintf("--execute --throttle %d | tee execute.log", throttle)),
				"[ -s rollback.json ] || grep -m 1 '^{' execute.log > rollback.json",
			}},
			step{"Repeat this until every partition is completed. That is what removes the throttle.", []string{reassign("plan.json", "--verify")}},
			step{"Elect the preferred leaders.", []string{
				fmt.Sprintf("kafka-leader-election.sh %s --election-type preferred --path-to-json-file plan.json", forElection),
			}},
			step{"Set min ISR for the new replicas.", raise}),
		Rollback: withCommands(
			step{"Stop any copy that is still running.", []string{reassign("plan.json", "--cancel")}},
			step{"If you have raised min ISR, lower it again.", undo},
			step{"Go back to the old assignment, and verify until it is completed.", []string{reassign("rollback.json", "--execute"), reassign("rollback.json", "--verify")}},
			step{"Put the old min ISR back.", restore}),
	}
}

func withCommands(steps ...step) []step {
	return slices.DeleteFunc(steps, func(s step) bool { return len(s.Commands) == 0 })
}

func (r *repair) print(out *terminal) {
	out.linef("%s", r.Summary)
	printSteps(out, r.Steps)
	if len(r.Rollback) > 0 {
		out.linef("")
		out.linef("To roll back:")
		printSteps(out, r.Rollback)
	}
}

func printSteps(out *terminal, steps []step) {
	for i, s := range steps {
		out.linef("")
		out.linef("%d. %s", i+1, s.Text)
		for _, command := range s.Commands {
			out.linef("     %s", command)
		}
	}
}
