package test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// gateResult is what the gate printed as JSON, with its exit code.
type gateResult struct {
	report.Gate
	harness.Result
}

func runGate(t *testing.T, bootstrap string, flags ...string) gateResult {
	t.Helper()
	args := append([]string{"check", "--bootstrap-server", bootstrap, "--output=json"}, flags...)
	result := gateResult{Result: harness.Run(t, harness.Command(nil, args...))}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &result.Gate), result.Stderr)
	return result
}

// scriptOnPath returns a script to run in an empty directory, with the program and these directories on its PATH.
func scriptOnPath(t *testing.T, script string, dirs ...string) *exec.Cmd {
	path := append(dirs, filepath.Dir(harness.Binary), os.Getenv("PATH"))
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = harness.Command([]string{"PATH=" + strings.Join(path, ":")}).Env
	cmd.Dir = t.TempDir()
	return cmd
}

type replicaState = kmsg.DescribeQuorumResponseTopicPartitionReplicaState

// addVoters gives the simulator two more separate controllers. caughtUpAt says when 102 last fetched.
func addVoters(sim *harness.Simulated, caughtUpAt func() time.Time) {
	editReplies(sim, func(_ int32, reply *kmsg.DescribeQuorumResponse) {
		state := &reply.Topics[0].Partitions[0]
		live := state.CurrentVoters[0]
		live.ReplicaID = 101
		last := caughtUpAt().UnixMilli()
		other := replicaState{ReplicaID: 102, LastFetchTimestamp: last, LastCaughtUpTimestamp: last}
		state.CurrentVoters = append(state.CurrentVoters, live, other)
	})
}

func TestTheGateMissesASeparateControllerInTheInstantAfterItsCrash(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	addVoters(sim, time.Now)
	assert.True(t, runGate(t, sim.Bootstrap(), "--without-broker=101").Safe)

	// The leader credits a fetch that it was holding after the crash.
	lastFetch := time.Now().Add(400 * time.Millisecond)
	addVoters(sim, func() time.Time { return lastFetch })
	gate := runGate(t, sim.Bootstrap(), "--without-broker=101")
	assert.Equal(t, 2, gate.Code)
	require.Len(t, gate.NotReady, 1)
	assert.Contains(t, gate.NotReady[0], " 102 ")
	assert.True(t, runGate(t, sim.Bootstrap(), "--without-broker=102").Safe)
}

func dropObserver(reply *kmsg.DescribeQuorumResponse, id int32) {
	state := &reply.Topics[0].Partitions[0]
	state.Observers = slices.DeleteFunc(state.Observers, func(o replicaState) bool { return o.ReplicaID == id })
}

func TestTheGateDistrustsTheISRsOfABrokerThatIsCutOffThoughItIsToBeStopped(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(_ int32, reply *kmsg.DescribeQuorumResponse) { dropObserver(reply, 1) })

	gate := runGate(t, sim.Addresses()[0], "--without-broker=1")
	assert.Equal(t, []string{"node 1 has not caught up with the active controller"}, gate.NotReady)
}

func TestTheGateOpensHalfWayThroughAMigrationFromZooKeeper(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	isQuorum := func(key kmsg.ApiVersionsResponseApiKey) bool { return key.ApiKey == kmsg.DescribeQuorum.Int16() }
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.DescribeQuorumResponse:
			dropObserver(reply, 3)
		case *kmsg.ApiVersionsResponse:
			if exchange.Broker == 3 {
				reply.ApiKeys = slices.DeleteFunc(slices.Clone(reply.ApiKeys), isQuorum)
			}
		}
	})

	gate := runGate(t, sim.Bootstrap(), "--without-broker=2")
	assert.True(t, gate.Safe, gate.Stdout)
}

func TestTheGateCannotVouchForSeparateControllersBeforeKafka33(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{kmsg.DescribeQuorum: {0, 0}}})
	addVoters(sim, time.Now)
	assert.True(t, runGate(t, sim.Bootstrap(), "--without-broker=1").Safe)

	gate := runGate(t, sim.Bootstrap(), "--without-broker=101", "--wait=1h")
	assert.Equal(t, 3, gate.Code)
	assert.Contains(t, gate.Stdout, "before Kafka 3.3")
}

func TestTheGateMissesABrokerThatIsCutOffFromTheController(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(_ int32, reply *kmsg.DescribeQuorumResponse) { dropObserver(reply, 3) })
	gate := runGate(t, sim.Bootstrap(), "--without-broker=1")
	assert.Equal(t, 2, gate.Code)
	assert.Equal(t, []string{"node 3 has not caught up with the active controller"}, gate.NotReady)
}

func TestTheGateSeesACrashBetweenItsReadings(t *testing.T) {
	sim := smallCluster(t, simulator.Options{SessionTimeout: time.Hour})
	var readings atomic.Int64
	editReplies(sim, func(_ int32, reply *kmsg.MetadataResponse) {
		if isFull := len(reply.Topics) > 1; isFull && readings.Add(1) == 2 {
			sim.Kill(3)
		}
	})
	gate := runGate(t, sim.Addresses()[0], "--without-broker=1")
	assert.Equal(t, 3, gate.Code)
	assert.Contains(t, gate.Unknown[0], "broker 3")
}

func TestTheGateNeedsEveryOtherBrokerUnlessItIsNamedToo(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Kill(3)
	gate := runGate(t, sim.Bootstrap(), "--without-broker=1")
	assert.Equal(t, 2, gate.Code)
	assert.Empty(t, gate.Topics)
	assert.Equal(t, []string{"broker 3 is down"}, gate.NotReady)
	require.Len(t, gate.Next, 2)

	assert.Contains(t, harness.MustRun(t, scriptOnPath(t, gate.Next[1].Commands[0])), "SAFE: losing broker 1, 3")
	sim.Restart(3)
	assert.Contains(t, harness.MustRun(t, scriptOnPath(t, gate.Next[0].Commands[0])), "SAFE: losing broker 1 ")
}

func TestTheGateGivesUpOnTooFewReplicasAndItsPlanOpensIt(t *testing.T) {
	for _, loss := range []string{"--without-broker=3", "--without-rack=a"} {
		t.Run(loss, func(t *testing.T) {
			t.Parallel()
			sim := harness.Simulate(t, simulator.Options{Brokers: 6, Racks: []string{"a", "b", "c"}})
			sim.CreateTopic(cluster.OffsetsTopic, [][]int32{{1}, {3}}, nil)
			sim.CreateTopic("strict", [][]int32{{1, 2, 3}}, map[string]string{"min.insync.replicas": "3"})
			sim.CreateTopic("fine", [][]int32{{1, 2, 3}}, nil)

			gate := runGate(t, sim.Bootstrap(), loss, "--wait=1h")
			assert.Equal(t, 2, gate.Code)
			assert.True(t, gate.Lasting)
			require.Len(t, gate.Next, 1)
			advice := gate.Next[0].Commands[0]
			assert.NotContains(t, advice, "fine")

			var file struct{ Partitions []plan.Move }
			written := harness.MustRun(t, scriptOnPath(t, advice+" && cat plan.json"))
			require.NoError(t, json.Unmarshal([]byte(written), &file))
			for _, move := range file.Partitions {
				sim.Reassign(move.Topic, move.Partition, move.Replicas)
			}
			assert.False(t, runGate(t, sim.Bootstrap(), loss).Lasting, "the copy will end")

			sim.FinishReassignments()
			assert.True(t, runGate(t, sim.Bootstrap(), loss).Safe)
		})
	}
}

func TestTheGateAdvisesALowerMinISROnlyWhileTheTopicIsWhole(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Configure("orders", map[string]string{"min.insync.replicas": "3"})
	const command = "kafka-configs.sh --bootstrap-server %s --alter --entity-type topics --entity-name orders " +
		"--add-config min.insync.replicas=2"
	gate := runGate(t, sim.Addresses()[0], "--without-broker=1", "--wait=1h")
	require.Len(t, gate.Next, 1)
	require.Len(t, gate.Next[0].Commands, 1)
	assert.Contains(t, gate.Next[0].Commands[0], fmt.Sprintf(command, sim.Addresses()[0]))

	sim.Kill(3)
	assert.NotContains(t, runGate(t, sim.Bootstrap(), "--without-broker=1").Stdout, "kafka-configs")
}

func TestTheGateGivesUpOnAMissingACLAndOnTheOnlyController(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	only := runGate(t, sim.Bootstrap(), "--without-broker=100", "--wait=1h")
	assert.Equal(t, 2, only.Code)
	assert.True(t, only.StopsQuorum)

	editReplies(sim, func(_ int32, reply *kmsg.DescribeQuorumResponse) {
		reply.ErrorCode = kerr.ClusterAuthorizationFailed.Code
	})
	denied := runGate(t, sim.Bootstrap(), "--without-broker=1", "--wait=1h")
	assert.Equal(t, 3, denied.Code)
	assert.Contains(t, denied.Unknown[0], "grant Describe on the cluster")
}
