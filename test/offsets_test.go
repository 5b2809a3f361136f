package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/test/harness"
)

func offsetsLost(group string, cause history.LossCause) string {
	return fmt.Sprintf("kafka_consumergroup_offsets_lost{consumergroup=%q,cause=%q} 1", group, cause)
}

func currentOffset(group string, offset int64) string {
	const format = `kafka_consumergroup_current_offset{consumergroup=%q,topic="orders",partition="0"} %d`
	return fmt.Sprintf(format, group, offset)
}

// awaitOffsets runs the command until it writes this CSV.
func awaitOffsets(t *testing.T, env []string, csv string, args ...string) harness.Result {
	t.Helper()
	var result harness.Result
	harness.Retry(t, func() error {
		result = harness.Run(t, harness.Command(env, append([]string{"offsets"}, args...)...))
		if result.Code != 0 || result.Stdout != csv {
			return fmt.Errorf("offsets %q wrote:\n%s%s", args, result.Stdout, result.Stderr)
		}
		return nil
	})
	return result
}

func recreateOffsetsTopic(sim *harness.Simulated) {
	sim.DeleteTopic(cluster.OffsetsTopic)
	createOffsetsTopic(sim, replicated(7))
}

func TestOffsetsAreLostWhileTheDaemonIsDead(t *testing.T) {
	t.Parallel()
	sim := healthyCluster(t)
	sim.Commit("sandbox", "orders", 0, 3)
	env := harness.Quick(harness.StateDir(t), "LOOKOUT_GROUP_EXCLUDE=sandbox")
	daemon := harness.StartDaemon(t, sim.Bootstrap(), env...)
	const before = "billing,orders,0,10\nsandbox,orders,0,3\n"
	awaitOffsets(t, env, before)
	daemon.Stop(t)
	stoppedAt := time.Now().Format(time.RFC3339Nano)

	recreateOffsetsTopic(sim)
	sim.Produce("orders", 0, 90)
	sim.Commit("billing", "orders", 0, 100)
	daemon = harness.StartDaemon(t, sim.Bootstrap(), env...)
	daemon.Await(t, offsetsLost("billing", history.TopicRecreated), "nothing with sandbox")
	daemon.AwaitFiring(t, "KafkaConsumerOffsetsLost")
	awaitOffsets(t, env, before, "--lost")
	daemon.Kill()

	awaitOffsets(t, env, "billing,orders,0,10\n", "--group=billing", "--at", stoppedAt)
	result := awaitOffsets(t, env, before, "--lost", "--output=json", "--command-config=/etc/admin.properties")
	var reset report.Reset
	require.NoError(t, json.Unmarshal([]byte(result.Stderr), &reset))
	execute := "kafka-consumer-groups.sh --bootstrap-server " + sim.Bootstrap() +
		" --command-config /etc/admin.properties --reset-offsets --from-file offsets.csv --execute" +
		" --group billing --group sandbox"
	assert.Equal(t, []string{execute}, reset.Steps[2].Commands)
}

func TestOffsetsAsksADaemonThatKeepsNoState(t *testing.T) {
	t.Parallel()
	sim := healthyCluster(t)
	daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick("LOOKOUT_STATE_DIR=none")...)
	url := "--url=" + daemon.URL("")
	refusal := func(args ...string) string {
		result := harness.Run(t, harness.Command(nil, append([]string{"offsets", url}, args...)...))
		assert.Equal(t, 1, result.Code)
		assert.Empty(t, result.Stdout)
		return result.Stderr
	}
	awaitOffsets(t, nil, "billing,orders,0,10\n", url)
	assert.Contains(t, refusal("--group=biling"), `no commit of a group "biling" is known`)
	assert.Contains(t, refusal("--at=1h"), "the snapshots begin at")
	assert.Contains(t, refusal("--cluster=prod"), "--cluster must be one of")

	recreateOffsetsTopic(sim)
	awaitOffsets(t, nil, "billing,orders,0,10\n", url, "--lost")

	sim.DeleteTopic("orders")
	sim.CreateTopic("orders", replicated(3), nil)
	harness.Until(t, "the new topic is seen", func() bool {
		return strings.Contains(daemon.Get(t, "/api/v1/offsets?lost"), `"offset":10,"flag":"topic_recreated"`)
	})
	assert.Contains(t, refusal("--lost"), `"billing" on orders-0 at 10: the topic was re-created`)
}
