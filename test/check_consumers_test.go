package test

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/test/harness"
)

// checkHaste shortens the pauses between the readings of check.
const checkHaste = 10

// checkedCluster is healthy, and its one group is caught up. It makes the test parallel.
func checkedCluster(t *testing.T) *harness.Simulated {
	t.Parallel()
	sim := healthyCluster(t)
	sim.CreateTopic("events", replicated(1), nil)
	return sim
}

// checked is what check printed as JSON, with its exit code.
type checked struct {
	report.Health
	harness.Result
}

func runCheck(t *testing.T, sim *harness.Simulated, env ...string) checked {
	t.Helper()
	return checkCluster(t, sim.Bootstrap(), append(env, harness.Haste(checkHaste)))
}

func checkCluster(t *testing.T, bootstrap string, env []string) checked {
	t.Helper()
	result := harness.Run(t, harness.Command(env, "check", "--bootstrap-server", bootstrap, "--output=json"))

	outcome := checked{Result: result}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &outcome.Health), result.Stderr)
	return outcome
}

// findings names each finding after its severity.
func (c checked) findings() []string {
	var names []string
	for _, finding := range c.Findings {
		names = append(names, fmt.Sprint(finding.Severity, " ", finding.Alert))
	}
	return names
}

// afterEachReading calls act once a group's commits have been read. It returns the count of those readings.
func afterEachReading(sim *harness.Simulated, group string, act func(reading int64)) *atomic.Int64 {
	var readings atomic.Int64
	editReplies(sim, func(_ int32, reply *kmsg.OffsetFetchResponse) {
		for _, answered := range reply.Groups {
			if answered.Group == group {
				act(readings.Add(1))
			}
		}
	})
	return &readings
}

// countReadings counts how often a group's commits are read.
func countReadings(sim *harness.Simulated, group string) *atomic.Int64 {
	return afterEachReading(sim, group, func(int64) {})
}

// produceOneAMinute writes one record to events for each of the last so many minutes.
func produceOneAMinute(sim *harness.Simulated, minutes int) {
	for age := minutes; age > 0; age-- {
		sim.ProduceAt("events", 0, 1, time.Now().Add(-time.Duration(age)*time.Minute))
	}
}

func TestCheckReadsOnceWhenNoGroupIsInQuestion(t *testing.T) {
	sim := checkedCluster(t)
	readings := countReadings(sim, "billing")

	assert.Zero(t, runCheck(t, sim).Code)
	assert.EqualValues(t, 1, readings.Load())
}

func TestCheckPassesAGroupThatCommitsBeforeTheSecondReading(t *testing.T) {
	sim := checkedCluster(t)
	produceOneAMinute(sim, 60)
	sim.Commit("flink", "events", 0, 0)

	standing := runCheck(t, sim)
	assert.Equal(t, 1, standing.Code)
	assert.Equal(t, []string{"warning KafkaIdleGroups"}, standing.findings())

	readings := afterEachReading(sim, "flink", func(int64) { sim.Cluster.Commit("flink", "events", 0, 60) })
	moving := runCheck(t, sim)
	assert.Zero(t, moving.Code, moving)
	assert.EqualValues(t, 2, readings.Load())
}

// nearlyExpired has a member that has yet to read records which retention will soon delete.
func nearlyExpired(t *testing.T) *harness.Simulated {
	sim := checkedCluster(t)
	sim.Configure("events", map[string]string{"retention.ms": fmt.Sprint((10 * time.Hour).Milliseconds())})
	produceOneAMinute(sim, 590)
	sim.Commit("backfill", "events", 0, 0)
	sim.SetMembers("backfill", cluster.ClassicGroup, 1, "events")
	return sim
}

func TestCheckDoesNotPageForAGroupThatGainsOnRetention(t *testing.T) {
	sim := nearlyExpired(t)
	afterEachReading(sim, "backfill", func(reading int64) { sim.Cluster.Commit("backfill", "events", 0, 20*reading) })

	result := runCheck(t, sim)
	assert.Equal(t, 1, result.Code)
	assert.Equal(t, []string{"warning KafkaConsumerLagging"}, result.findings())
}

func TestCheckTakesEveryReadingBeforeItPagesForAGroup(t *testing.T) {
	sim := nearlyExpired(t)
	readings := countReadings(sim, "backfill")

	result := runCheck(t, sim)
	assert.Equal(t, 2, result.Code)
	assert.Equal(t, []string{"critical KafkaConsumerNearDataLoss", "warning KafkaConsumerLagging"}, result.findings())
	assert.EqualValues(t, 7, readings.Load())
}

func TestCheckFindsEveryGroupThatIsBehindOnOnePartition(t *testing.T) {
	const groups = 12
	sim := checkedCluster(t)
	produceOneAMinute(sim, 60*groups)

	var want []string
	for hours := 1; hours <= groups; hours++ {
		group := fmt.Sprintf("reader-%02d", hours)
		sim.Commit(group, "events", 0, int64(60*(groups-hours)))
		sim.SetMembers(group, cluster.ClassicGroup, 1, "events")
		want = append(want, fmt.Sprintf("The lag of %q on events is ~%dh.", group, hours))
	}

	result := runCheck(t, sim)
	assert.Equal(t, 1, result.Code)
	require.Equal(t, []string{"warning KafkaConsumerLagging"}, result.findings())
	require.Len(t, result.Findings[0].Hits, groups)
	for i, hit := range result.Findings[0].Hits {
		assert.Contains(t, maskText(hit.Description, nil), want[i])
	}
}

func TestCheckDoubtsAGroupThatIsLongHeldUpByATransaction(t *testing.T) {
	sim := checkedCluster(t)
	sim.Commit("ledger", "events", 0, 0)
	sim.SetMembers("ledger", cluster.ClassicGroup, 1, "events")
	sim.Begin("events", 0).ProduceAt(5, time.Now().Add(-2*time.Minute))
	assert.Zero(t, runCheck(t, sim).Code, "a transaction may last as long as a checkpoint")

	sim.Commit("audit", "orders", 1, 0)
	sim.Commit("audit", "orders", 0, 10)
	sim.SetMembers("audit", cluster.ClassicGroup, 1, "orders")
	sim.Begin("orders", 1).ProduceAt(5, hoursAgo(1))
	result := runCheck(t, sim)
	assert.Equal(t, 3, result.Code)
	assert.Empty(t, result.Findings)
	require.Len(t, result.Unknown, 1)
	assert.Contains(t, result.Unknown[0], `open transaction that may be hanging, such as that of "audit" on orders`)
}

func TestCheckCannotJudgeAnAssignedPartitionWithoutACommit(t *testing.T) {
	sim := checkedCluster(t)
	sim.SetMembers("billing", cluster.ClassicGroup, 1, "orders")
	assert.Zero(t, runCheck(t, sim).Code, "an empty partition holds no backlog")

	sim.ProduceAt("orders", 1, 5, hoursAgo(1))
	result := runCheck(t, sim)
	assert.Equal(t, 3, result.Code)
	assert.Equal(t, report.Unknown, result.Verdict)
	require.Len(t, result.Unknown, 1)
	assert.Contains(t, result.Unknown[0], `no commit, such as that of "billing" on orders`)
}
