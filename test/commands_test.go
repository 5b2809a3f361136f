package test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestTheGateDoubtsASilentBroker(t *testing.T) {
	sim := smallCluster(t, simulator.Options{SessionTimeout: time.Hour})
	sim.Freeze(3)
	expect(t, 3, "UNKNOWN: broker 3", "check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=1")
}

func TestTheGateWaitsAndPrintsNamesAsText(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("pair", [][]int32{{1, 2}}, nil)
	sim.Commit("evil\x1b[2J", "pair", 0, 0)
	sim.Kill(2)
	args := []string{"check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=1"}
	expect(t, 2, "Groups halted:\n  evil\\x1b[2J\n", append(args, "--wait=100ms")...)

	waiting := harness.Start(t, "check", harness.Command(nil, append(args, "--wait=2m")...))
	harness.Until(t, "it shows progress", func() bool { return strings.Contains(waiting.Output(), "Waiting, ") })

	sim.Restart(2)
	harness.Until(t, "it ends", waiting.Exited)
	assert.Contains(t, waiting.Output(), "\nSAFE: ")
}

func TestRulesArePrinted(t *testing.T) {
	printed := expect(t, 0, "", "rules")
	assert.Equal(t, harness.ReadFile(t, harness.Path("alerts/rules.yml")), printed.Stdout)

	const link = "runbook_url: https://example.com/kafka/runbooks/KafkaBrokerDown"
	moved := expect(t, 0, link, "rules", "--external-url=https://example.com/kafka/")
	assert.NotContains(t, moved.Stdout, "localhost")
}

func TestTheDemoTellsTheWholeStory(t *testing.T) {
	t.Parallel()
	env := []string{"LOOKOUT_LISTEN_ADDRESS=" + harness.FreeAddress()}
	demo := harness.Start(t, "demo", harness.Command(env, "demo", "--pause=0"))
	harness.Until(t, "the story ends", func() bool { return strings.Contains(demo.Output(), "Ctrl-C") })

	story := []string{
		"simulated",
		"at risk",
		"halt 5 groups",
		"is lost",
		`5 groups are halted`,
		"Owners hit: payments, shop",
		"billing +no coordinator",
		"Repaired",
		"halt 0 groups",
		"max_lag: 3s",
		`\[critical\] KafkaConsumerStalled: "ledger"`,
		`owner="payments"`,
	}
	assert.Regexp(t, "(?s)"+strings.Join(story, ".*"), demo.Output())
	assert.Zero(t, demo.Stop(t))
}
