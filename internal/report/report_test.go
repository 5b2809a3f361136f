package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// healthy has one group that is caught up, and nothing for the shipped rules to find.
func healthy() *modeltest.Watch {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2, 3)),
		clustertest.Topic("orders", clustertest.InSync(2, 3, 1), clustertest.InSync(3, 1, 2)),
	)
	c.Commit("billing", "orders", 0, 0)
	w := modeltest.Watching(c)
	w.Monitor.Sources = []model.Source{{Name: model.MetadataSource, Tried: true}}
	return w
}

func viewOf(w *modeltest.Watch) *collector.View {
	return collector.New(w.Model, prometheus.NewRegistry(), collector.Options{ReplicationChecks: true}).View()
}

// evaluate runs the shipped rules twice, so long apart.
func evaluate(t *testing.T, w *modeltest.Watch, lasting time.Duration) alerts.Evaluation {
	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(t, err)
	evaluator := alerts.NewEvaluator(rules, nil, &url.URL{})
	require.NoError(t, evaluator.Evaluate(t.Context(), viewOf(w), w.Now))
	require.NoError(t, evaluator.Evaluate(t.Context(), viewOf(w), w.Now.Add(lasting)))
	return alerts.Evaluation{Alerts: evaluator.Alerts()}
}

func statusOf(w *modeltest.Watch, evaluation alerts.Evaluation) *Status {
	return NewStatus(Heading{Time: w.Now}, viewOf(w), maybe.Known(evaluation), 2)
}

func printed(t *testing.T, r Report) string {
	var out strings.Builder
	terminal := NewTerminal(&out)
	r.Print(terminal)
	require.NoError(t, terminal.Flush())
	return out.String()
}

func TestThePageAndCheckGiveOneVerdict(t *testing.T) {
	failingSource := model.Source{Name: "configs", Tried: true, Err: errors.New("denied")}
	cases := map[string]struct {
		stage func(*modeltest.Watch)
		want  Verdict
	}{
		"nothing": {want: Healthy, stage: func(*modeltest.Watch) {}},
		"a standing risk": {want: Warning, stage: func(w *modeltest.Watch) {
			w.Cluster.Configs["orders"] = cluster.TopicConfig{MinISR: 3}
			w.Poll()
		}},
		"a failing source": {want: Unknown, stage: func(w *modeltest.Watch) {
			w.Monitor.Sources = append(w.Monitor.Sources, failingSource)
		}},
		"a source that has not been tried": {want: Unknown, stage: func(w *modeltest.Watch) {
			w.Monitor.Sources = append(w.Monitor.Sources, model.Source{Name: "quorum"})
		}},
		"a source that the brokers lack": {want: Healthy, stage: func(w *modeltest.Watch) {
			w.Monitor.Sources = append(w.Monitor.Sources, model.Source{Name: "quorum", Tried: true, Unsupported: true})
		}},
		"brokers that have not been pinged": {want: Unknown, stage: func(w *modeltest.Watch) {
			w.Read(&cluster.Pings{})
		}},
		"a hidden offsets topic": {want: Unknown, stage: func(w *modeltest.Watch) {
			delete(w.Cluster.Topics, cluster.OffsetsTopic)
			w.Poll()
		}},
		"a dead broker, and a failing source": {want: Critical, stage: func(w *modeltest.Watch) {
			w.Cluster.Kill(3)
			w.Poll()
			w.Monitor.Sources = append(w.Monitor.Sources, failingSource)
		}},
	}
	for name, c := range cases {
		w := healthy()
		c.stage(w)
		assert.Equal(t, c.want, statusOf(w, evaluate(t, w, time.Hour)).Verdict, name)
		assert.Equal(t, c.want, NewHealth(viewOf(w), evaluate(t, w, 0), nil, 2).Verdict, name)
	}
}

func TestRulesThatFailedOrHaveNotRunProveNothing(t *testing.T) {
	w := healthy()
	failed := alerts.Evaluation{Err: errors.New(`rule "Mine": many-to-many matching`)}
	assert.Equal(t, Unknown, statusOf(w, failed).Verdict)
	assert.Equal(t, Unknown, NewHealth(viewOf(w), failed, nil, 2).Verdict)
	assert.Equal(t, Unknown, NewStatus(Heading{}, viewOf(w), maybe.Of[alerts.Evaluation]{}, 2).Verdict)
}

func TestAnOutageIsPendingUntilItsAlertFires(t *testing.T) {
	w := healthy()
	beforeIt := evaluate(t, w, 0)
	w.Cluster.Kill(3)
	w.Poll()

	assert.Equal(t, Pending, statusOf(w, beforeIt).Verdict)
	assert.Equal(t, Pending, statusOf(w, evaluate(t, w, time.Minute)).Verdict)
}

func TestAClusterThatCannotBeReached(t *testing.T) {
	w := healthy()
	w.Readings.Topology = nil
	w.Monitor.Sources[0].Err = errors.New("no broker answers")

	health := NewHealth(viewOf(w), evaluate(t, w, 0), nil, 2)
	assert.Equal(t, "UNKNOWN: the cluster cannot be reached", health.Headline())
	assert.Equal(t, 3, health.Verdict.ExitCode())
	assert.Equal(t, "UNKNOWN: no broker answers", NewGate(w.Model(), []int32{1}).Headline())

	status := statusOf(w, evaluate(t, w, time.Minute))
	assert.Equal(t, Critical, status.Verdict)
	encoded, err := json.Marshal(status)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"brokers":null,"brokers_up":null`)
	assert.Contains(t, string(encoded), `"racks":[],"worst_losses":[],"harmful_losses":null,"worst_groups":[]`)
}

func TestFindingsCountEveryHitAndListAFew(t *testing.T) {
	w := healthy()
	for i := range 12 {
		name := fmt.Sprint("lonely-", i)
		w.Cluster.Topics[name] = new(clustertest.Topic(name, clustertest.InSync(3)))
	}
	w.Cluster.Kill(3)
	w.Poll()

	health := NewHealth(viewOf(w), evaluate(t, w, 0), []string{"KafkaConsumerStalled"}, HitsPrinted)
	offline := health.Findings[1]
	assert.Equal(t, "KafkaPartitionsOffline", offline.Alert)
	assert.Equal(t, 12, offline.Count)
	assert.Len(t, offline.Hits, HitsPrinted)
	assert.Contains(t, printed(t, health), "  ... and 2 more; --output json lists them all\n  Next: ")
	assert.NotContains(t, printed(t, health), "Heartbeat")
}

func TestTheGateErrsTowardNo(t *testing.T) {
	w := healthy()
	assert.True(t, NewGate(w.Model(), []int32{1, 2}).Safe)

	delete(w.Cluster.Configs, "orders")
	w.Poll()
	doubtful := NewGate(w.Model(), []int32{1})
	assert.False(t, doubtful.Safe)
	assert.Equal(t, "UNKNOWN: some topics changed while they were being read", doubtful.Headline())

	certain := NewGate(w.Model(), []int32{1, 2, 3})
	assert.Equal(t, "NOT SAFE: losing broker 1, 2, 3 would hit 2 topics and halt 1 group", certain.Headline())
	assert.Equal(t, 2, certain.Verdict.ExitCode())
}

func TestNamesCannotRestyleATerminal(t *testing.T) {
	w := healthy()
	w.Cluster.Commit("evil\x1b[2J", "orders", 0, 0)
	w.Poll()
	assert.Contains(t, printed(t, NewGate(w.Model(), []int32{1, 2, 3})), "Groups halted:\n  billing\n  evil\\x1b[2J\n")
}

func TestWorstGroupsAreHaltedThenUnseenThenFurthestBehind(t *testing.T) {
	w := healthy()
	w.Cluster.Topics[cluster.OffsetsTopic].Partitions = []cluster.Partition{
		clustertest.InSync(1), clustertest.InSync(2), clustertest.InSync(2),
	}
	clear(w.Cluster.Groups)
	w.Memory = history.Memory{}
	halted := nameOn(0, "halted")
	unseen := nameOn(1, "unseen")
	w.Cluster.Commit(halted, "orders", 0, 0)
	w.Cluster.Commit(unseen, "orders", 0, 0)
	w.Poll()

	w.Cluster.SetLog("orders", 1, 0, 100)
	for i := range 40 {
		w.Cluster.Commit(nameOn(2, fmt.Sprint("behind-", i)), "orders", 1, int64(99-2*i))
	}
	w.Cluster.Kill(1)
	w.Poll()
	offsets := w.Cluster.Offsets()
	delete(offsets.Commits, unseen)
	w.Now = w.Now.Add(time.Second)
	w.Read(offsets)

	status := statusOf(w, alerts.Evaluation{})
	worst := status.WorstGroups
	require.Len(t, worst, groupsShown)
	assert.Equal(t, halted, worst[0].Name)
	assert.Equal(t, unseen, worst[1].Name)
	assert.False(t, worst[1].Lag.Known)
	assert.False(t, worst[1].LagSeconds.Known)
	assert.Equal(t, maybe.Known[int64](79), worst[2].Lag)
	assert.Equal(t, maybe.Known[int64](77), worst[3].Lag)
	assert.Equal(t, maybe.Known[int64](1), status.Totals.HaltedGroups)
}

// nameOn returns a group name with this prefix that hashes to one of three offsets partitions.
func nameOn(partition int32, prefix string) string {
	for suffix := 0; ; suffix++ {
		if name := fmt.Sprint(prefix, ".", suffix); cluster.CoordinatorPartition(name, 3) == partition {
			return name
		}
	}
}

func TestLossesAreRankedByGroupsAndThenPartitions(t *testing.T) {
	w := healthy()
	w.Cluster.Topics["read"] = new(clustertest.Topic("read", clustertest.InSync(3)))
	w.Cluster.Topics["unread"] = new(clustertest.Topic("unread", clustertest.InSync(1), clustertest.InSync(1)))
	w.Cluster.Commit("billing", "read", 0, 0)
	w.Poll()

	status := statusOf(w, alerts.Evaluation{})
	assert.Equal(t, maybe.Known[int64](2), status.LossCount)
	assert.Equal(t, "3", status.Losses[0].Name)
	assert.Equal(t, []string{"billing"}, status.Losses[0].SomeGroups)
	assert.Equal(t, maybe.Known[int64](2), status.Losses[1].Offline)
}
