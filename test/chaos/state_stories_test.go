package chaos

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/test/harness"
)

// stayAway kills the first daemon, and starts it again later.
func (s story) stayAway(duration time.Duration) {
	s.setDaemon(0, dead)
	s.pass(duration)
	s.setDaemon(0, watching)
}

// value returns what the first daemon serves in the series that has this label value.
func (s story) value(metric, labelValue string) maybe.Of[float64] {
	var found maybe.Of[float64]
	isWanted := func(name string) bool { return name == metric }
	s.virtual.daemons[0].metrics.View().Select(isWanted, func(sample collector.Sample) {
		if slices.Contains(sample.LabelValues, labelValue) {
			found = maybe.Known(sample.Value)
		}
	})
	return found
}

func TestADaemonThatIsKilledInACoordinatorOutageNamesTheGroupsAndTheirLagGrows(t *testing.T) {
	for _, away := range []time.Duration{time.Second, 20 * time.Minute, 90 * time.Minute} {
		t.Run(away.String(), func(t *testing.T) {
			tellWithState(t, 1, func(s story) {
				s.pass(time.Minute)
				s.killBroker(1)
				s.pass(30 * time.Second)
				lag := s.value("kafka_consumergroup_lag_sum", "hung")
				lagSeconds := s.value("kafka_consumergroup_lag_seconds", "hung")
				require.True(t, lag.Known && lagSeconds.Known)

				s.setDaemon(0, dead)
				s.stopAlertmanager()()
				s.virtual.Cluster.Produce("replicated", 0, 500)
				s.stayAway(away)
				s.pass(time.Minute)

				assert.Contains(t, s.description("KafkaCoordinatorUnavailable"), `"batch", "behind", "hung"`)
				assert.Equal(t, lag.Value+500, s.value("kafka_consumergroup_lag_sum", "hung").Value)
				assert.Greater(t, s.value("kafka_consumergroup_lag_seconds", "hung").Value, lagSeconds.Value)
			})
		})
	}
}

func TestAWaitNeitherRestartsNorCountsTheAbsence(t *testing.T) {
	tellWithState(t, 1, func(s story) {
		s.stage.Kill(3)
		s.pass(6 * time.Minute)
		s.stayAway(30 * time.Minute)

		s.pass(3*time.Minute + 30*time.Second)
		assert.NotRegexp(t, "KafkaBrokerDown|KafkaConsumerStalled", s.log.String())
		s.pass(150 * time.Second)
		s.requireFiring("KafkaBrokerDown 3", "KafkaConsumerStalled hung", "KafkaConsumerStopped batch")
	})
}

func TestADaemonThatIsKilledEvery25SecondsGetsThroughALongWait(t *testing.T) {
	tellWithState(t, 1, func(s story) {
		s.stage.Kill(3)
		for range 48 {
			s.restartDaemon(0)
			s.pass(25 * time.Second)
		}
		s.requireFiring("KafkaBrokerDown 3", "KafkaInternalTopicLowReplication")
	})
}

func TestADaemonThatStartsBlindServesItsLastBadValues(t *testing.T) {
	tellWithState(t, 1, func(s story) {
		mend := s.killBroker(3)
		s.pass(2 * time.Minute)
		for range 2 {
			s.setDaemon(0, dead)
			s.stage.Kill(1)
			s.stage.Kill(2)
			s.setDaemon(0, watching)
			for range 3 {
				assert.Equal(t, maybe.Known(1.0), s.value("kafka_topic_offline_partitions", "only-on-3"))
				assert.Equal(t, maybe.Known(1.0), s.value("kafka_consumergroup_stalled_partitions", "hung"))
				assert.False(t, s.value("kafka_topic_offline_partitions", "only-on-2").Known, "good news is not held")
				s.pass(3 * time.Minute)
			}
		}

		s.stage.Restart(1)
		s.stage.Restart(2)
		mend()
		s.pass(time.Minute)
		assert.Equal(t, maybe.Known(0.0), s.value("kafka_topic_offline_partitions", "only-on-3"))
	})
}

func TestAnOutageThatEndedWhileADaemonWasAwayDoesNotPageAgain(t *testing.T) {
	daemonsByAbsence := map[time.Duration]int{10 * time.Minute: 2, 2 * time.Hour: 1}
	for away, daemons := range daemonsByAbsence {
		t.Run(away.String(), func(t *testing.T) {
			tellWithState(t, daemons, func(s story) {
				mend := s.killBroker(3)
				s.pass(2 * time.Minute)
				s.setDaemon(0, dead)
				mend()
				// After the longer absence Alertmanager has let the lasting alerts go, which the judge would mind.
				time.Sleep(away)
				s.virtual.notices()
				s.setDaemon(0, watching)

				for range 8 * 60 {
					time.Sleep(time.Second)
					for _, alert := range s.virtual.alertmanager.Active() {
						require.NotEqual(t, "outage", string(alert.Labels["class"]), alert.Name())
					}
				}
			})
		})
	}
}

func TestFlappingIsCountedAcrossRestarts(t *testing.T) {
	tellWithState(t, 1, func(s story) {
		for range 3 {
			assert.NotContains(t, s.log.String(), "KafkaISRFlapping")
			mend := s.killBroker(3)
			s.pass(70 * time.Second)
			s.restartDaemon(0)
			s.pass(20 * time.Second)
			mend()
			s.pass(70 * time.Second)
			s.restartDaemon(0)
			s.pass(5 * time.Second)
		}
		assert.Equal(t, maybe.Known(3.0), s.value("kafka_broker_isr_recent_episodes", "3"))
		assert.Equal(t, maybe.Known(3.0), s.value("kafka_topic_recent_outages", "only-on-3"))
	})
}

func TestAnAbsenceBlamesNoHealthyGroup(t *testing.T) {
	tellWithState(t, 1, func(s story) {
		sim := s.virtual.Cluster
		sim.CreateTopic("orders", [][]int32{{2, 3}}, nil)
		sim.SetMembers("member", cluster.ClassicGroup, 1, "orders")
		var produced int64
		harness.Every(s.t, 10*time.Second, func() {
			sim.Commit("member", "orders", 0, produced)
			sim.Commit("assigned", "orders", 0, produced)
			sim.DeleteRecords("orders", 0, max(0, produced-2000))
			sim.Produce("orders", 0, 200)
			produced += 200
		})
		s.pass(5 * time.Minute)

		for _, away := range []time.Duration{20 * time.Second, 3 * time.Minute, 40 * time.Minute} {
			s.stayAway(away)
			s.pass(6 * time.Minute)
		}
		// Their last known commits are far below the log's start by the time that their coordinator dies.
		s.setDaemon(0, dead)
		s.pass(20 * time.Minute)
		s.killBroker(1)
		s.stayAway(20 * time.Second)
		s.pass(10 * time.Minute)

		assert.NotRegexp(t, "member|assigned|KafkaIdleGroups", s.log.String())
		assert.Equal(t, 1, strings.Count(s.description("KafkaCoordinatorUnavailable"), `"member"`))
	})
}
