package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/modeltest"
)

// backlogCase is a cluster with one kind of backlog, and the doubts that check and the status page have about it.
type backlogCase struct {
	stage   func(*modeltest.Watch)
	ofCheck []string
	ofPage  []string
}

// arriveAfterFirstPoll has five offsets arrive while we watch, and wait for a minute.
func arriveAfterFirstPoll(w *modeltest.Watch) {
	w.Poll()
	w.Cluster.SetLog("orders", 0, 0, 5)
	w.Pass(time.Minute)
}

// arriveBeforeFirstPoll has five offsets of unknown age in a partition.
func arriveBeforeFirstPoll(w *modeltest.Watch, partition int32) {
	w.Cluster.SetLog("orders", partition, 0, 5)
	w.Snapshot = modeltest.NewWatch(w.Cluster, w.Interval).Snapshot
	w.Monitor = healthy().Monitor
	w.Poll()
}

func useTransactions(w *modeltest.Watch) {
	topic := clustertest.Topic(cluster.TransactionsTopic, clustertest.InSync(1, 2, 3))
	w.Cluster.Topics[topic.Name] = &topic
	w.Cluster.Configs[topic.Name] = cluster.TopicConfig{MinISR: 1}
}

const (
	searchingDoubt  = `the search for the age of 1 backlog has not finished, such as that of "billing" on orders`
	unverifiedDoubt = `1 backlog may hold only transaction markers and aborted records, ` +
		`such as that of "billing" on orders: to tell, we need Read on the topic, and LOOKOUT_FETCH_BATCH_HEADERS on`
	beyondDoubt      = `1 backlog cannot be looked at until an earlier transaction ends, such as that of "billing" on orders`
	uncommittedDoubt = `1 backlog may be waiting on assigned partitions that have no commit, ` +
		`such as that of "billing" on orders`
)

var backlogCases = map[string]backlogCase{
	"records that were seen to arrive": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Join("billing", "a", "orders", 0)
			arriveAfterFirstPoll(w)
		},
	},
	"records of unknown age": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Join("billing", "a", "orders", 0)
			arriveBeforeFirstPoll(w, 0)
		},
		ofCheck: []string{searchingDoubt},
		ofPage:  []string{searchingDoubt},
	},
	"records of unknown age for an idle group": {
		stage:   func(w *modeltest.Watch) { arriveBeforeFirstPoll(w, 0) },
		ofCheck: []string{searchingDoubt},
	},
	"records of unknown age for a group that is known to be idle": {
		stage: func(w *modeltest.Watch) {
			arriveBeforeFirstPoll(w, 0)
			w.Pass(w.Settings.Moving)
		},
	},
	"records of unknown age for a console consumer that has left": {
		stage: func(w *modeltest.Watch) {
			clear(w.Cluster.Groups)
			w.Cluster.Commit("console-consumer-7", "orders", 0, 0)
			arriveBeforeFirstPoll(w, 0)
		},
	},
	"young records that will soon be deleted, for an idle group": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Configs["orders"] = cluster.TopicConfig{MinISR: 1, Deletes: true, Retention: time.Minute}
			w.Poll()
			w.Cluster.Produce("orders", 0, 5, w.Now)
			w.Pass(time.Minute)
		},
		ofCheck: []string{
			`1 backlog without a running consumer will soon be deleted, such as that of "billing" on orders`,
		},
	},
	"offsets that may be markers": {
		stage: func(w *modeltest.Watch) {
			useTransactions(w)
			w.Cluster.Join("billing", "a", "orders", 0)
			arriveAfterFirstPoll(w)
		},
		ofCheck: []string{unverifiedDoubt},
		ofPage:  []string{unverifiedDoubt},
	},
	"offsets that there was no time to look at": {
		stage: func(w *modeltest.Watch) {
			useTransactions(w)
			w.Cluster.Join("billing", "a", "orders", 0)
			arriveAfterFirstPoll(w)
			w.Read(&cluster.Lookups{Unfinished: true})
		},
		ofCheck: []string{searchingDoubt},
		ofPage:  []string{searchingDoubt},
	},
	"offsets beyond an open transaction": {
		stage: func(w *modeltest.Watch) {
			useTransactions(w)
			w.Cluster.Join("billing", "a", "orders", 0)
			w.Cluster.Commit("billing", "orders", 0, 2)
			arriveAfterFirstPoll(w)
			partition := cluster.PartitionKey{Topic: w.Cluster.Topics["orders"].Key()}
			w.Read(&cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{partition: 1}})
		},
		ofCheck: []string{beyondDoubt},
		ofPage:  []string{beyondDoubt},
	},
	"records without a commit": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Join("billing", "a", "orders", 0, 1)
			arriveBeforeFirstPoll(w, 1)
		},
		ofCheck: []string{uncommittedDoubt},
		ofPage:  []string{uncommittedDoubt},
	},
	"an empty partition without a commit": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Join("billing", "a", "orders", 0, 1)
			w.Poll()
		},
	},
	"records for a console consumer that never commits": {
		stage: func(w *modeltest.Watch) {
			w.Cluster.Join("console-consumer-7", "a", "orders", 1)
			arriveBeforeFirstPoll(w, 1)
		},
	},
}

func TestABacklogThatCannotBeJudgedIsADoubt(t *testing.T) {
	for name, c := range backlogCases {
		t.Run(name, func(t *testing.T) {
			w := healthy()
			c.stage(w)

			health := NewHealth(viewOf(w), alerts.Evaluation{}, nil, 2)
			assert.ElementsMatch(t, c.ofCheck, health.Unknown)
			assert.Equal(t, verdictWith(c.ofCheck), health.Verdict)
			assert.Equal(t, len(c.ofCheck) > 0, health.ConcernsConsumers())

			status := statusOf(w, alerts.Evaluation{})
			assert.ElementsMatch(t, c.ofPage, status.Unknown)
			assert.Equal(t, verdictWith(c.ofPage), status.Verdict)
		})
	}
}

func verdictWith(doubts []string) Verdict {
	if len(doubts) > 0 {
		return Unknown
	}
	return Healthy
}

func TestBacklogsWithTheSameDoubtShareALine(t *testing.T) {
	w := healthy()
	w.Cluster.Commit("shipping", "orders", 0, 1)
	w.Cluster.Commit("audit", "orders", 0, 2)
	arriveBeforeFirstPoll(w, 0)

	want := `the search for the age of 3 backlogs has not finished, such as that of "audit" on orders`
	assert.Equal(t, []string{want}, backlogDoubts(viewOf(w).Selected, false))
}
