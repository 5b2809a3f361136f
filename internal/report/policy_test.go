package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

const tight = "groups: [{match: g, max_lag: 60s, page: true, owner: pay}]"

var faults = map[string]func(*policyScene){
	"KafkaConsumerStalled": func(s *policyScene) { s.reads = 0 },
	"KafkaConsumerLagging": func(s *policyScene) { s.reads = 1 },
	"KafkaConsumerStopped": (*policyScene).stop,
}

func TestAnObjectiveOfAMinuteRaisesOneAlertWithinTwo(t *testing.T) {
	for alert, fail := range faults {
		s := runningScene(t, tight)
		fail(s)
		s.pass(time.Minute)
		assert.Empty(t, s.fired, alert)
		s.pass(30 * time.Second)
		assert.Equal(t, []string{alert + " critical pay"}, s.fired)

		s.pass(30 * time.Minute)
		assert.Len(t, s.fired, 1, alert)
		assert.Empty(t, s.resolved, alert)
	}
}

func TestALongObjectiveIsSilentUntilThen(t *testing.T) {
	for _, content := range []string{"groups: [{match: g, max_lag: 1h}]", "defaults: {max_lag: 1h}"} {
		for alert, fail := range faults {
			s := runningScene(t, content)
			fail(s)
			s.pass(time.Hour)
			assert.Empty(t, s.fired, alert)
			s.pass(8 * time.Minute)
			assert.Equal(t, []string{alert + " warning"}, s.fired)
		}
	}
}

func TestPageAloneHoldsAGroupToTheDefault(t *testing.T) {
	s := runningScene(t, "groups: [{match: g, page: true}]")
	s.stop()
	s.pass(10 * time.Minute)
	assert.Empty(t, s.fired)
	s.pass(30 * time.Second)
	assert.Equal(t, []string{"KafkaConsumerStopped critical"}, s.fired)
}

func TestAGroupWithOnlyAnOwnerKeepsTheUsualAlerts(t *testing.T) {
	for alert, fail := range faults {
		s := runningScene(t, "groups: [{match: g, owner: pay}]\ntopics: [{match: t, owner: shop}]")
		fail(s)
		s.pass(20 * time.Minute)
		assert.Equal(t, []string{alert + " warning pay"}, s.fired)
	}
}

func TestOnlyAnObjectiveOfItsOwnHoldsAGroupThatWasNeverSeenToRun(t *testing.T) {
	firedUnder := map[string][]string{
		tight:                                {"KafkaConsumerStopped critical pay"},
		"defaults: {max_lag: 60s}":           {"KafkaIdleGroups warning"},
		"defaults: {max_lag: 26h}":           nil,
		"groups: [{match: g, max_lag: 26h}]": nil,
		"groups: [{match: g, ignore: true}]": nil,
		"topics: [{match: t, ignore: true}]": nil,
	}
	for content, fired := range firedUnder {
		s := newPolicyScene(t, content)
		s.pass(20 * time.Minute)
		assert.Equal(t, fired, s.fired, content)
	}
}

func TestWhatIsIgnoredRaisesNothing(t *testing.T) {
	for _, section := range []string{"groups", "topics"} {
		for _, defaults := range []string{"", "defaults: {max_lag: 60s}\n"} {
			for alert, fail := range faults {
				s := runningScene(t, defaults+section+": [{match: g|t, ignore: true}]")
				fail(s)
				s.pass(20 * time.Minute)
				assert.Empty(t, s.fired, alert)
			}
		}
	}
}

func TestLagOnAnExpendableTopicDoesNotPage(t *testing.T) {
	s := runningScene(t, tight+"\ntopics: [{match: t, expendable: true}]")
	s.reads = 0
	s.pass(2 * time.Minute)
	assert.Equal(t, []string{"KafkaConsumerStalled warning pay"}, s.fired)
}

func TestAnOutageIsOnePageThatNamesTheOwners(t *testing.T) {
	pageFor := map[int32]string{1: "KafkaCoordinatorUnavailable", 2: "KafkaPartitionsOffline"}
	for broker, page := range pageFor {
		s := runningScene(t, tight)
		s.reads = 0
		s.pass(15 * time.Second)
		s.writes = broker == 1
		s.Cluster.Kill(broker)
		s.pass(20 * time.Minute)
		assert.Contains(t, s.description(page), "Owners hit: pay.")

		s.Cluster.Revive(broker)
		s.pass(45 * time.Second) // The group takes that long to form again.
		s.reads = everything
		s.pass(10 * time.Minute)
		assert.Equal(t, []string{page + " critical"}, s.fired)
	}
}

func TestAGroupThatDoesNotComeBackAfterAnOutagePages(t *testing.T) {
	s := runningScene(t, tight)
	s.Cluster.Kill(1)
	s.reads = 0
	s.pass(5 * time.Minute)
	s.Cluster.Revive(1)
	s.pass(90 * time.Second)
	assert.Equal(t, []string{"KafkaCoordinatorUnavailable critical", "KafkaConsumerStalled critical pay"}, s.fired)
}

func TestAnOfflinePartitionExcusesNoOther(t *testing.T) {
	for alert, fail := range faults {
		s := runningScene(t, tight)
		s.Cluster.Kill(3)
		s.pass(5 * time.Minute)
		fail(s)
		s.pass(2 * time.Minute)
		assert.Contains(t, s.fired, alert+" critical pay")

		s.Cluster.Kill(1)
		s.pass(10 * time.Minute)
		assert.Empty(t, s.resolved, alert)
	}
}

func TestNeitherAnOutageNorBlindnessEndsAMissedObjective(t *testing.T) {
	for alert, fail := range faults {
		s := runningScene(t, tight)
		fail(s)
		s.pass(2 * time.Minute)
		s.passBlind(10 * time.Minute)
		s.pass(time.Minute)
		s.reads = 0
		s.Cluster.Kill(1)
		s.pass(10 * time.Minute)
		assert.Equal(t, []string{alert + " critical pay", "KafkaCoordinatorUnavailable critical"}, s.fired)
		assert.Empty(t, s.resolved, alert)
	}
}

func TestBlindnessKeepsOwnersAndExemptions(t *testing.T) {
	for _, terms := range []string{"owner: pay", "ignore: true", "max_lag: 26h"} {
		s := runningScene(t, "groups: [{match: g, "+terms+"}]")
		s.reads = 0
		s.pass(12 * time.Minute)
		before := len(s.fired)
		s.passBlind(20 * time.Minute)
		assert.Len(t, s.fired, before, terms)
		assert.Empty(t, s.resolved, terms)
	}
}

func TestOldTimestampsDoNotPageANewDaemon(t *testing.T) {
	s := newPolicyScene(t, tight)
	s.Cluster.Join("g", "member", "t", 0, 1)
	s.Cluster.Produce("t", 0, 5, s.Now.Add(-24*time.Hour))
	s.end = 5
	s.pass(30 * time.Second)
	s.reads = everything
	s.pass(5 * time.Minute)
	assert.Empty(t, s.fired)
}

func TestAReloadLeavesAloneWhatItDoesNotChange(t *testing.T) {
	const both = "groups: [{match: g, max_lag: 60s, owner: pay}]\ntopics: [{match: t, max_silence: 1m}]"
	s := runningScene(t, both)
	s.reads = 0
	s.pass(time.Minute)
	s.writes = false
	s.pass(2 * time.Minute)
	require.Len(t, s.fired, 2)

	s.load("defaults: {max_lag: 5m}\n" + both)
	s.pass(10 * time.Minute)
	assert.Len(t, s.fired, 2)
	assert.Empty(t, s.resolved)

	s.load("groups: [{match: g, ignore: true}]\ntopics: [{match: t, max_silence: 1m}]")
	s.pass(10 * time.Minute)
	assert.Equal(t, []string{"KafkaConsumerStalled warning pay"}, s.resolved)
}

func TestSilenceCountsOnlyWhileKafkaWouldTakeAWrite(t *testing.T) {
	s := runningScene(t, "topics: [{match: t, max_silence: 15m, owner: shop, page: true}]")
	s.writes = false
	s.pass(10 * time.Minute)
	s.passBlind(time.Hour)
	for _, broker := range []int32{1, 2} {
		s.Cluster.Kill(broker)
		s.pass(10 * time.Minute)
		s.Cluster.Revive(broker)
	}
	s.pass(4 * time.Minute)
	assert.Equal(t, []string{"KafkaCoordinatorUnavailable critical", "KafkaPartitionsOffline critical shop"}, s.fired)

	s.pass(2 * time.Minute)
	assert.Equal(t, "KafkaTopicSilent critical shop", s.fired[2])
	s.Cluster.Kill(2)
	s.pass(10 * time.Minute)
	s.Cluster.Revive(2)
	s.passBlind(10 * time.Minute)
	assert.NotContains(t, s.resolved, "KafkaTopicSilent critical shop")

	s.writes = true
	s.pass(6 * time.Minute)
	assert.Contains(t, s.resolved, "KafkaTopicSilent critical shop")
}

func TestANameThatDoesNotExistIsReportedOnceWeCouldHaveSeenIt(t *testing.T) {
	s := newPolicyScene(t, "groups: [{match: gone, owner: pay}, {match: g, ignore: true}, {match: gone.+, owner: x}]")
	s.Cluster.Kill(1)
	s.pass(20 * time.Minute)
	assert.Equal(t, []string{"KafkaCoordinatorUnavailable critical"}, s.fired)

	s.Cluster.Revive(1)
	s.pass(11 * time.Minute)
	assert.Equal(t, []string{"KafkaPolicyNameMissing warning pay"}, s.fired[1:])
}

func TestOneFaultIsOneAlertUntilTheGroupHasCaughtUp(t *testing.T) {
	s := runningScene(t, tight)
	s.reads = 0
	s.pass(5 * time.Minute)
	s.stop()
	s.pass(10 * time.Minute)
	s.passBlind(2 * time.Minute)
	s.Cluster.Join("g", "restarted", "t", 0, 1)
	s.reads = 2 * recordsPerPoll
	s.pass(10 * time.Minute)
	assert.Empty(t, s.resolved)

	s.pass(15 * time.Minute)
	assert.Equal(t, []string{"KafkaConsumerStalled critical pay"}, s.fired)
	assert.Equal(t, s.fired, s.resolved)
}

func TestAHangIsAStallAlsoIfAnOutageInterruptsIt(t *testing.T) {
	s := runningScene(t, tight)
	s.reads = 0
	s.pass(30 * time.Second)
	s.passWith(15*time.Second, func(reading *cluster.Offsets) { clear(reading.Commits) })
	s.pass(time.Minute)
	assert.Equal(t, []string{"KafkaConsumerStalled critical pay"}, s.fired)
}

func TestABrokerThatIsSilentButStillListedIsAnOutageToo(t *testing.T) {
	silences := map[string]func(*cluster.Offsets){
		"the coordinator": func(reading *cluster.Offsets) { clear(reading.Commits) },
		"the leader":      func(reading *cluster.Offsets) { clear(reading.Logs) },
	}
	for name, silence := range silences {
		s := runningScene(t, tight)
		s.reads = 0
		s.pass(15 * time.Second)
		s.passWith(3*time.Minute, silence)
		s.pass(45 * time.Second)
		s.reads = everything
		s.pass(5 * time.Minute)
		assert.Empty(t, s.fired, name)
	}
}

func TestAReloadEndsNothingThatCannotBeRead(t *testing.T) {
	s := runningScene(t, "{}")
	s.reads = 0
	s.pass(12 * time.Minute)
	silence := func(reading *cluster.Offsets) { clear(reading.Commits) }
	s.passWith(time.Minute, silence)
	s.load("defaults: {max_lag: 1m}")
	s.passWith(10*time.Minute, silence)
	assert.Equal(t, []string{"KafkaConsumerStalled warning"}, s.fired)
	assert.Empty(t, s.resolved)
}

func TestAnObjectiveHidesNoIdleBacklogThatIsBeingDeleted(t *testing.T) {
	for _, content := range []string{"groups: [{match: g, max_lag: 26h}]", "defaults: {max_lag: 26h}"} {
		s := newPolicyScene(t, content)
		s.Cluster.Configs["t"] = cluster.TopicConfig{MinISR: 1, Retention: 20 * time.Minute}
		s.pass(12 * time.Minute)
		assert.Empty(t, s.fired)
		s.pass(10 * time.Minute)
		assert.Equal(t, []string{"KafkaIdleGroups warning"}, s.fired)
	}
}
