package chaos

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

// story is a chosen order of faults, in virtual time and under the chaos's judge.
type story struct {
	*chaos
	t       *testing.T
	virtual *virtualStage
	// produced counts what feed has written to each topic.
	produced map[string]int64
}

func tell(t *testing.T, daemons int, play func(story)) { tellWith(t, daemons, false, play) }

// tellWithState has daemons that remember across restarts.
func tellWithState(t *testing.T, daemons int, play func(story)) { tellWith(t, daemons, true, play) }

func tellWith(t *testing.T, daemons int, remember bool, play func(story)) {
	if harness.RaceDetector {
		t.Skip("It is too slow with the race detector. `make unit` also runs it without.")
	}
	t.Parallel()
	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		virtual := newVirtualStage(t, rules, daemons, remember)
		c := newChaos(virtual, rand.New(rand.NewPCG(1, 0)), daemons, shippedLimits)
		play(story{chaos: c, t: t, virtual: virtual, produced: map[string]int64{}})
	})
}

func (s story) pass(duration time.Duration) { s.run(s.t, duration, 0) }

func (s story) requireFiring(causes ...string) {
	s.t.Helper()
	for _, cause := range causes {
		require.NotEmpty(s.t, s.judge.firing[cause], "%s does not fire after:\n%s", cause, &s.log)
	}
}

func (s story) requireNothingResolved() {
	s.t.Helper()
	require.Zero(s.t, s.judge.tally.resolutions, "what happened:\n%s", &s.log)
}

func (s story) restartDaemon(index int) {
	s.setDaemon(index, dead)
	s.setDaemon(index, watching)
}

// feed writes to some topics every 10 seconds, and has a group commit all that there is in others.
func (s story) feed(group string, duration time.Duration, written, read []string) {
	for range duration / (10 * time.Second) {
		for _, topic := range written {
			s.virtual.Cluster.Produce(topic, 0, 200)
			s.produced[topic] += 200
		}
		for _, topic := range read {
			s.virtual.Cluster.Commit(group, topic, 0, s.produced[topic])
		}
		s.pass(10 * time.Second)
	}
}

func (s story) description(name string) string {
	for _, alert := range s.virtual.alertmanager.Active() {
		if alert.Name() == name {
			return string(alert.Annotations["description"])
		}
	}
	return ""
}

func TestBlindnessResolvesNothingAndStartsNoWaitAgain(t *testing.T) {
	tell(t, 1, func(s story) {
		s.killBroker(3)
		s.pass(5 * time.Minute)
		s.setDaemon(0, cutOff)
		s.pass(35 * time.Second)
		s.setDaemon(0, watching)
		s.pass(3 * time.Minute)
		s.setDaemon(0, suspended)
		s.pass(time.Minute)
		s.setDaemon(0, watching)

		s.pass(55 * time.Second)
		s.requireFiring("writes to only-on-3", "KafkaBrokerDown 3")
		assert.NotContains(t, s.log.String(), "only-on-3 is resolved")
	})
}

func TestARiskHoldsWhenAllBrokersDie(t *testing.T) {
	tell(t, 1, func(s story) {
		s.pass(3 * time.Minute)
		s.requireFiring("KafkaInternalTopicLowReplication")

		for broker := range int32(3) {
			s.stage.Kill(broker + 1)
		}
		s.pass(90 * time.Minute)
		s.requireFiring("KafkaUnreachable", "KafkaInternalTopicLowReplication")
		s.requireNothingResolved()
	})
}

func TestAnOutageThatComesAndGoesPages(t *testing.T) {
	// Kafka takes 9 seconds to notice, so the partition is offline for 28 and for 5 seconds of every 45.
	awayFor := map[string]time.Duration{
		"writes to only-on-3":  37 * time.Second,
		"KafkaOutageRecurring": 14 * time.Second,
	}
	for cause, away := range awayFor {
		t.Run(cause, func(t *testing.T) {
			tell(t, 1, func(s story) {
				for round := range 14 {
					mend := s.killBroker(3)
					s.pass(away)
					mend()
					s.pass(45*time.Second - away)
					if round >= 2 {
						s.requireFiring(cause)
					}
				}
				s.requireNothingResolved()
			})
		})
	}
}

func TestAnOutageThatReturnsAfterAlertmanagerForgotItPagesAtOnce(t *testing.T) {
	for offset := range 4 {
		t.Run(fmt.Sprint(offset), func(t *testing.T) {
			tell(t, 1, func(s story) {
				mend := s.killBroker(3)
				s.pass(time.Minute)
				mend()
				s.pass(90 * time.Second)
				s.stopAlertmanager()()
				s.pass(time.Duration(75+15*offset) * time.Second)

				s.killBroker(3)
				s.pass(30 * time.Second)
				s.requireFiring("writes to only-on-3")
			})
		})
	}
}

func TestALostQuorumPagesWithin30Seconds(t *testing.T) {
	for offset := range 5 {
		t.Run(fmt.Sprint(offset), func(t *testing.T) {
			tell(t, 1, func(s story) {
				s.pass(time.Duration(60+3*offset) * time.Second)
				s.virtual.KillController()
				s.stage.Kill(3)
				s.pass(30 * time.Second)
				s.requireFiring("KafkaQuorumUnavailable")
			})
		})
	}
}

func TestAWholeClusterThatComesAndGoesPages(t *testing.T) {
	tell(t, 1, func(s story) {
		for range 4 {
			for broker := range int32(3) {
				s.stage.Kill(broker + 1)
			}
			s.pass(24 * time.Second)
			for broker := range int32(3) {
				s.stage.Restart(broker + 1)
			}
			s.pass(21 * time.Second)
		}
		s.requireFiring("KafkaOutageRecurring")
	})
}

func TestARecoveryThatBlindnessInterruptsIsNeverSent(t *testing.T) {
	tell(t, 1, func(s story) {
		mend := s.killBroker(3)
		s.pass(2 * time.Minute)
		mend()
		s.pass(time.Minute)

		s.setDaemon(0, cutOff)
		s.killBroker(3)
		s.pass(3 * time.Hour)
		s.requireNothingResolved()
	})
}

func TestADaemonThatLearnsOfARecoveryLateDoesNotPageAgain(t *testing.T) {
	for _, trouble := range []daemonState{dead, cutOff} {
		t.Run(string(trouble), func(t *testing.T) {
			tell(t, 2, func(s story) {
				mend := s.killBroker(3)
				s.pass(2 * time.Minute)
				s.setDaemon(1, trouble)
				s.pass(5 * time.Second)
				mend()
				s.pass(150 * time.Second)
				s.setDaemon(1, watching)

				s.pass(10 * time.Minute)
				assert.Equal(t, 1, strings.Count(s.log.String(), "only-on-3 fires"))
				assert.Equal(t, 1, strings.Count(s.log.String(), "only-on-3 is resolved"))
			})
		})
	}
}

func TestAStopThatIsReadBackEndsWhenItsTopicIsReadAgain(t *testing.T) {
	tell(t, 1, func(s story) {
		sim := s.virtual.Cluster
		for _, topic := range []string{"steady", "stopping", "leftover"} {
			sim.CreateTopic(topic, [][]int32{{2, 3}}, nil)
			sim.Commit("app", topic, 0, 0)
		}
		sim.ProduceAt("leftover", 0, 200, time.Now().Add(-24*time.Hour))
		s.restartDaemon(0)
		consume := func(duration time.Duration, topics ...string) {
			sim.SetMembers("app", cluster.ClassicGroup, 1, topics...)
			s.feed("app", duration, []string{"steady", "stopping"}, topics)
		}

		consume(2*time.Minute, "steady", "stopping")
		consume(20*time.Minute, "steady")
		s.restartDaemon(0)
		consume(30*time.Minute, "steady")
		s.requireFiring("KafkaConsumerStopped app")

		consume(7*time.Minute, "steady", "stopping")
		assert.Empty(t, s.judge.firing["KafkaConsumerStopped app"])
	})
}

func TestADaemonThatIsKilledEvery25SecondsPages(t *testing.T) {
	tell(t, 1, func(s story) {
		s.killBroker(1)
		for round := range 20 {
			s.restartDaemon(0)
			s.pass(25 * time.Second)
			if round >= 1 {
				s.requireFiring("KafkaCoordinatorUnavailable")
			}
		}
		s.requireNothingResolved()
	})
}

func TestADaemonThatRestartsInACoordinatorOutageDisturbsNothingOfTheOthers(t *testing.T) {
	tell(t, 2, func(s story) {
		s.pass(12 * time.Minute)
		s.requireFiring("KafkaConsumerLagging behind", "KafkaConsumerStalled hung")
		s.killBroker(1)
		s.pass(time.Minute)

		s.restartDaemon(1)
		for range 15 * 60 {
			s.pass(time.Second)
			require.Contains(t, s.description("KafkaCoordinatorUnavailable"), `"batch", "behind", "hung"`)
		}
		s.requireNothingResolved()
	})
}

func TestACoordinatorOutageBlamesNoHealthyGroup(t *testing.T) {
	tell(t, 1, func(s story) {
		sim := s.virtual.Cluster
		sim.CreateTopic("orders", [][]int32{{2, 3}}, nil)
		sim.Commit("member", "orders", 0, 0)
		sim.SetMembers("member", cluster.ClassicGroup, 1, "orders")
		var produced int64
		harness.Every(s.t, 10*time.Second, func() {
			sim.Commit("member", "orders", 0, produced)
			sim.Commit("assigned", "orders", 0, produced)
			sim.Produce("orders", 0, 200)
			produced += 200
		})
		s.pass(5 * time.Minute)

		mend := s.killBroker(1)
		s.pass(45 * time.Minute)
		mend()
		s.pass(20 * time.Minute)
		assert.NotRegexp(t, "member|assigned|KafkaIdleGroups", s.log.String())
	})
}

func TestAShortAbsenceOfOneReplicaAtATimePagesNobody(t *testing.T) {
	tell(t, 1, func(s story) {
		for _, topic := range []string{"only-on-2", "only-on-3"} {
			s.virtual.DeleteTopic(topic)
		}
		for range 4 {
			for _, broker := range []int32{2, 3} {
				s.stage.Kill(broker)
				s.pass(time.Minute)
				s.stage.Restart(broker)
				s.pass(20 * time.Second)
			}
		}
		for _, alert := range s.virtual.alertmanager.Active() {
			assert.NotEqual(t, "outage", string(alert.Labels["class"]), alert.Name())
		}
	})
}
