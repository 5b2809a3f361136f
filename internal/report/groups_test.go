package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
)

func TestRunningGroupsComeBeforeStoppedAndIdleOnesThatAreFurtherBehind(t *testing.T) {
	w := healthy()
	for i := range groupsShown {
		w.Cluster.Commit(fmt.Sprintf("abandoned-%02d", i), "orders", 1, 0)
	}
	w.Cluster.Commit("batch", "orders", 1, 0)
	w.Cluster.Join("batch", "a", "orders", 1)
	w.Cluster.Commit("flink", "orders", 1, 0)
	w.Cluster.Join("billing", "a", "orders", 0)
	w.Poll()

	w.Cluster.SetLog("orders", 1, 0, 100)
	w.Cluster.Commit("batch", "orders", 1, 50)
	w.Cluster.Groups["batch"].Members = nil
	w.Cluster.Commit("flink", "orders", 1, 90)
	w.Pass(time.Minute)

	worst := worstGroups(viewOf(w).Selected)
	require.Len(t, worst, groupsShown)
	var ranking []string
	for _, group := range worst[:4] {
		ranking = append(ranking, fmt.Sprint(group.Name, " ", group.Use, " ", group.Lag.Value))
	}
	want := []string{"flink running 10", "billing running 0", "batch stopped 50", "abandoned-00 idle 100"}
	assert.Equal(t, want, ranking)
}

func TestARunningGroupIsNotRankedByATopicWhereItIsIdle(t *testing.T) {
	w := healthy()
	w.Cluster.Topics["legacy"] = new(clustertest.Topic("legacy", clustertest.InSync(1, 2, 3)))
	w.Cluster.SetLog("legacy", 0, 0, 1000)
	w.Cluster.Commit("billing", "legacy", 0, 0)
	w.Cluster.Join("billing", "a", "orders", 0)
	w.Pass(time.Minute)

	billing := worstGroups(viewOf(w).Selected)[0]
	assert.Equal(t, "running", billing.Use)
	assert.Equal(t, maybe.Known[int64](0), billing.Lag)
	assert.Equal(t, maybe.Known(0.0), billing.LagSeconds)
}
