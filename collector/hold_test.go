package collector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/modeltest"
)

const (
	stalled = `kafka_consumergroup_stalled_partitions{consumergroup="billing",topic="orders"} `
	offline = `kafka_topic_offline_partitions{topic="fragile"} `
)

// troubled has broker 3 dead with its topic, and a stalled group. The collector has seen it.
func troubled(t *testing.T) (*modeltest.Watch, *Collector) {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("orders", clustertest.InSync(2)),
		clustertest.Topic("fragile", clustertest.InSync(3)),
	)
	c.Commit("billing", "orders", 0, 0)
	c.Join("billing", "member", "orders", 0)
	w := modeltest.Watching(c)
	c.Produce("orders", 0, 10, w.Now)
	c.Kill(3)
	w.Pass(20 * time.Minute)

	collector := newCollector(w, everything)
	assert.Contains(t, scrape(t, collector), stalled+"1\n")
	return w, collector
}

func pollWith(w *modeltest.Watch, edit func(*cluster.Offsets)) {
	offsets := w.Cluster.Offsets()
	edit(offsets)
	w.Now = w.Now.Add(w.Interval)
	w.Read(offsets)
}

func TestWithoutMetadataBadNewsAndSlowFactsStayAndGoodNewsGoes(t *testing.T) {
	w, collector := troubled(t)
	w.Readings = cluster.Readings{}

	for range 2 {
		page := scrape(t, collector)
		assert.Contains(t, page, offline+"1\n")
		assert.Contains(t, page, stalled+"1\n")
		assert.Contains(t, page, `kafka_broker_up{broker="3"} 0`)
		assert.Contains(t, page, `kafka_topic_replication_factor{topic="orders"} 1`)
		assert.NotContains(t, page, `kafka_broker_up{broker="1"}`)
		assert.NotContains(t, page, `kafka_topic_offline_partitions{topic="orders"}`)
		assertAbsent(t, page, "kafka_brokers", "kafka_consumergroup_coordinator_available")
	}

	w.Cluster.Revive(3)
	w.Read(w.Cluster.Metadata())
	page := scrape(t, collector)
	assert.Contains(t, page, offline+"0\n")
	assert.NotContains(t, page, offline+"1\n")
	assert.Contains(t, page, stalled+"1\n", "the groups have not been read yet")
}

func TestAStallOutlastsAnyBlindnessToItsGroupOrItsLog(t *testing.T) {
	blindnesses := map[string]func(*cluster.Offsets){
		"commits": func(o *cluster.Offsets) { o.Commits = nil },
		"logs":    func(o *cluster.Offsets) { o.Logs = nil },
	}
	for name, blind := range blindnesses {
		w, collector := troubled(t)
		for range time.Hour / w.Interval {
			pollWith(w, blind)
			page := scrape(t, collector)
			assert.Contains(t, page, stalled+"1\n", name)
			assert.Contains(t, page, `cause="stall"`, name)
		}
		w.Poll()
		assert.Contains(t, scrape(t, collector), stalled+"1\n", name)

		w.Cluster.Commit("billing", "orders", 0, 10)
		w.Poll()
		assert.Contains(t, scrape(t, collector), stalled+"0\n", name)
	}
}

func TestWhatKafkaSaysIsGoneIsNotHeld(t *testing.T) {
	w, collector := troubled(t)
	delete(w.Cluster.Topics, "fragile")
	clear(w.Cluster.Groups)
	w.Read(w.Cluster.Metadata())
	pollWith(w, func(o *cluster.Offsets) { o.Commits["billing"] = nil })

	page := scrape(t, collector)
	assert.NotContains(t, page, "fragile")
	assert.NotContains(t, page, "billing")
}

func TestAFailedDiskIsHeldWhileItsBrokerDoesNotAnswer(t *testing.T) {
	const failed = `kafka_log_dir_offline{broker="2",path="/a"} 1`
	w, collector := troubled(t)
	w.Read(&cluster.LogDirs{Dirs: []cluster.LogDir{{Broker: 2, Path: "/a", Offline: true}}})
	assert.Contains(t, scrape(t, collector), failed)

	w.Read(&cluster.LogDirs{Dirs: []cluster.LogDir{{Broker: 1, Path: "/a"}}})
	assert.Contains(t, scrape(t, collector), failed)

	w.Read(&cluster.LogDirs{Dirs: []cluster.LogDir{{Broker: 2, Path: "/b"}}})
	assert.NotContains(t, scrape(t, collector), failed)
}

func TestANewDaemonJudgesAnOldStallOnlyOnceTheGroupMoves(t *testing.T) {
	labels := map[string]string{"consumergroup": "billing", "topic": "orders"}
	canJudge := func(w *modeltest.Watch) bool {
		view := newCollector(w, everything).View()
		label := func(name string) string { return labels[name] }
		return view.CanJudge("kafka_consumergroup_stalled_partitions", label, time.Minute)
	}

	earlier, _ := troubled(t)
	earlier.Cluster.Kill(1)
	w := modeltest.Watching(earlier.Cluster)
	assert.False(t, canJudge(w), "its coordinator is away")

	w.Cluster.Revive(1)
	w.Poll()
	assert.False(t, canJudge(w))

	w.Cluster.Commit("billing", "orders", 0, 1)
	w.Poll()
	assert.True(t, canJudge(w))
}

// halfOffline has a group on two partitions, of which one was offline before anybody watched.
func halfOffline() (*modeltest.Watch, *Collector) {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("orders", clustertest.InSync(2), clustertest.InSync(3)),
	)
	c.Commit("billing", "orders", 0, 0)
	c.Commit("billing", "orders", 1, 0)
	c.Join("billing", "member", "orders", 0, 1)
	c.Kill(3)
	w := modeltest.Watching(c)
	return w, newCollector(w, everything)
}

func TestAnUnreadablePartitionHoldsNoExcuseForLag(t *testing.T) {
	w, collector := halfOffline()
	w.Cluster.Kill(1)
	w.Pass(30 * time.Second)
	assert.Contains(t, scrape(t, collector), `cause="coordinator"`)

	w.Cluster.Revive(1)
	w.Poll()
	assert.NotContains(t, scrape(t, collector), `cause="coordinator"`)
}

func TestAnUnreadablePartitionHoldsNoStallOfAnother(t *testing.T) {
	w, collector := halfOffline()
	w.Cluster.Produce("orders", 0, 10, w.Now)
	w.Pass(90 * time.Second)
	assert.Contains(t, scrape(t, collector), stalled+"1\n")

	w.Cluster.Commit("billing", "orders", 0, 10)
	w.Poll()
	assert.NotContains(t, scrape(t, collector), stalled+"1\n")
}

func TestTopicsThatAllVanishAreHeld(t *testing.T) {
	w, collector := troubled(t)
	clear(w.Cluster.Topics)
	w.Read(w.Cluster.Metadata())

	page := scrape(t, collector)
	assert.Contains(t, page, offline+"1\n")
	assert.Contains(t, page, `kafka_broker_up{broker="3"} 0`)
}

func TestALostQuorumIsHeldOnlyUntilTheBrokersTellMore(t *testing.T) {
	const lost = "kafka_quorum_available 0\n"
	w, collector := troubled(t)
	w.Read(&cluster.Quorum{NoController: true, NotHidden: true})
	assert.Contains(t, scrape(t, collector), lost)

	w.Read(&cluster.Quorum{})
	assert.Contains(t, scrape(t, collector), lost)

	w.Read(&cluster.Quorum{Withheld: true})
	assert.NotContains(t, scrape(t, collector), lost)
}
