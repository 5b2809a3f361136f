package test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// These tests say when a log may be searched by timestamp or fetched from.

// shortBacklog has a member that stands before five old records, on a cluster with transactions.
// Only their batch's header tells them from markers.
func shortBacklog(t *testing.T) *harness.Simulated {
	sim := checkedCluster(t)
	transaction := sim.Begin("events", 0)
	transaction.ProduceAt(5, hoursAgo(1))
	transaction.Commit()
	sim.Commit("ledger", "events", 0, 0)
	sim.SetMembers("ledger", cluster.ClassicGroup, 1, "events")
	return sim
}

func requireUnverified(t *testing.T, result checked) {
	t.Helper()
	assert.Equal(t, 3, result.Code)
	assert.Equal(t, report.Unknown, result.Verdict)
	assert.Empty(t, result.Findings)
	require.Len(t, result.Unknown, 1)
	assert.Contains(t, result.Unknown[0], `such as that of "ledger" on events: to tell, we need Read`)
}

func TestCheckFetchesOnlyWithTheReadACL(t *testing.T) {
	sim := shortBacklog(t)
	sim.DenyRead(true)
	requireUnverified(t, runCheck(t, sim))
	assert.Zero(t, sim.Requests(kmsg.Fetch))

	sim.DenyRead(false)
	result := runCheck(t, sim)
	assert.Equal(t, 1, result.Code)
	assert.Equal(t, []string{"warning KafkaConsumerLagging"}, result.findings())
	assert.Positive(t, sim.Requests(kmsg.Fetch))
}

func TestCheckFetchesNothingWhenToldNotTo(t *testing.T) {
	sim := shortBacklog(t)
	requireUnverified(t, runCheck(t, sim, "LOOKOUT_FETCH_BATCH_HEADERS=false"))
	assert.Zero(t, sim.Requests(kmsg.Fetch))
}

func TestTheDaemonFetchesNothingWhenToldNotTo(t *testing.T) {
	sim := shortBacklog(t)
	daemon := hastyDaemon(t, sim.Bootstrap(), "LOOKOUT_FETCH_BATCH_HEADERS=false")
	daemon.Await(t, lagSum("ledger", "events", 6))

	awaitPolls(t, daemon, "offsets", 3)
	daemon.Hold(t, `no kafka_consumergroup_lag_seconds{consumergroup="ledger"}`)
	assert.Zero(t, sim.Requests(kmsg.Fetch))
}

func TestTheDaemonFetchesOnlyTheTopicsThatItMayRead(t *testing.T) {
	sim := shortBacklog(t)
	sim.CreateTopic("secrets", replicated(1), nil)
	sim.ProduceAt("secrets", 0, 5, hoursAgo(1))
	sim.Commit("vault", "secrets", 0, 0)
	sim.SetMembers("vault", cluster.ClassicGroup, 1, "secrets")

	var forbiddenFetches atomic.Int64
	sim.Intercept(func(exchange *simulator.Exchange) {
		withholdRead(exchange.Reply, "secrets")
		if fetchesTopic(exchange.Request, "secrets") {
			forbiddenFetches.Add(1)
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, `kafka_consumergroup_stalled_partitions{consumergroup="ledger",topic="events"} 1`)
	daemon.Hold(t, lagSum("vault", "secrets", 5), `no kafka_consumergroup_lag_seconds{consumergroup="vault"}`)
	assert.Zero(t, forbiddenFetches.Load())
}

// withholdRead takes Read out of one topic's authorized operations.
func withholdRead(reply kmsg.Response, topic string) {
	metadata, ok := reply.(*kmsg.MetadataResponse)
	if !ok {
		return
	}
	for i := range metadata.Topics {
		if *metadata.Topics[i].Topic == topic {
			metadata.Topics[i].AuthorizedOperations &^= 1 << kmsg.ACLOperationRead
		}
	}
}

func fetchesTopic(request kmsg.Request, topic string) bool {
	fetch, ok := request.(*kmsg.FetchRequest)
	if !ok {
		return false
	}
	isTopic := func(fetched kmsg.FetchRequestTopic) bool { return fetched.Topic == topic }
	return slices.ContainsFunc(fetch.Topics, isTopic)
}

func TestTheGateNeitherSearchesNorFetches(t *testing.T) {
	sim := shortBacklog(t)
	var searches atomic.Int64
	sim.Intercept(func(exchange *simulator.Exchange) {
		if searchesByTimestamp(exchange.Request) {
			searches.Add(1)
		}
	})

	for _, loss := range []string{"--without-broker=1", "--without-rack=a"} {
		expect(t, 0, "SAFE: ", "check", "--bootstrap-server", sim.Bootstrap(), loss)
	}
	assert.Zero(t, searches.Load())
	assert.Zero(t, sim.Requests(kmsg.Fetch))

	// A full check needs both for this backlog.
	runCheck(t, sim)
	assert.Positive(t, searches.Load())
	assert.Positive(t, sim.Requests(kmsg.Fetch))
}

// searchesByTimestamp goes by the sign: a negative timestamp asks for an end of the log.
func searchesByTimestamp(request kmsg.Request) bool {
	listOffsets, ok := request.(*kmsg.ListOffsetsRequest)
	if !ok {
		return false
	}
	for _, topic := range listOffsets.Topics {
		for _, partition := range topic.Partitions {
			if partition.Timestamp >= 0 {
				return true
			}
		}
	}
	return false
}
