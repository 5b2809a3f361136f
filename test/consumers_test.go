package test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const (
	consumerPace = 500 * time.Millisecond
	// To the daemon, this is the same as lacking the Read ACL.
	withoutRead = "LOOKOUT_FETCH_BATCH_HEADERS=false"
)

// consumerCase has a topic and a group of one name, on a cluster that other cases share.
type consumerCase struct {
	scene
	name string
	// frugal is a second daemon, which fetches no batch headers and exports no series by partition.
	frugal *harness.Daemon
}

func TestConsumersInTheSimulator(t *testing.T) {
	t.Parallel()
	sim := harness.Simulate(t, simulator.Options{Brokers: 1})
	createOffsetsTopic(sim, simulator.Spread(50, 1, 1, 0))
	playConsumerCases(t, sim, nil)
}

// playConsumerCases plays the common cases and more. Each sets up its own topic and group, so it can run alone.
func playConsumerCases(t *testing.T, stage harness.Stage, more map[string]func(consumerCase, *testing.T)) {
	s := scene{Stage: stage, daemon: consumerDaemon(t, stage.Bootstrap())}
	frugal := consumerDaemon(t, stage.Bootstrap(), withoutRead, "LOOKOUT_PARTITION_METRICS=false")
	cases := map[string]func(consumerCase, *testing.T){
		"steady":          consumerCase.steady,
		"bursty":          consumerCase.bursty,
		"idle-then-burst": consumerCase.idleThenBurst,
		"one-old-record":  consumerCase.oneOldRecord,
		"re-created":      consumerCase.recreated,
		"dozen":           consumerCase.dozenOnOnePartition,
		"traffic":         consumerCase.trafficRates,

		"sparse":          consumerCase.sparse,
		"poison":          consumerCase.poisonFirstRecord,
		"poison-before":   consumerCase.poisonBeforeAssignment,
		"reset":           consumerCase.resetOfAStoppedGroup,
		"added-partition": consumerCase.poisonInAddedPartition,
		"never-committed": consumerCase.neverCommitted,
		"past-the-end":    consumerCase.commitPastTheEnd,
		"moved":           consumerCase.moved,
		"one-of-two-dies": consumerCase.oneOfTwoDies,
		"abandoned":       consumerCase.hungAmongAbandoned,
		"one-deploy":      consumerCase.oneDeploy,

		"marker":           consumerCase.marker,
		"overlapping":      consumerCase.overlappingTransactions,
		"aborted":          consumerCase.abortedTransaction,
		"long-abort":       consumerCase.longAbortedTransaction,
		"behind-markers":   consumerCase.recordBehindMarkers,
		"open-transaction": consumerCase.openTransaction,

		"compacted":       consumerCase.compacted,
		"stamped-old":     consumerCase.stampedNearRetention,
		"mirror":          consumerCase.mirrorOfOldRecords,
		"replay":          consumerCase.replayOfOldTopic,
		"old-head":        consumerCase.oldRecordAheadOfFresh,
		"gains-and-hangs": consumerCase.gainsAndHangs,
		"head-deleted":    consumerCase.headOfStoppedBacklogDeleted,
		"below-the-start": consumerCase.restartBelowLogStart,
	}
	maps.Copy(cases, more)

	// They mostly wait, so they all run at once, whatever -parallel allows.
	var wg sync.WaitGroup
	for name, play := range cases {
		c := consumerCase{scene: s, name: name, frugal: frugal}
		wg.Go(func() {
			t.Run(name, func(t *testing.T) { play(c, t) })
		})
		// Each begins with its most costly steps.
		time.Sleep(200 * time.Millisecond)
	}
	wg.Wait()

	// It allows one poll's time for the search, which it must not have to share with the others.
	t.Run("six-hours-old", consumerCase{scene: s, name: "six-hours-old"}.sixHoursOld)
}

// consumerDaemon is a hastyDaemon that costs little, as a dozen run at once and dozens of cases scrape them.
func consumerDaemon(t *testing.T, bootstrap string, env ...string) *harness.Daemon {
	// The rules are five times as hasty as the thresholds. That would make one rebalance pass for many.
	rebalancingWait := regexp.MustCompile(`(?s)(alert: KafkaConsumerRebalancing.*? for:) \w+`)
	require.Regexp(t, rebalancingWait, pacedRulesText(150))
	rules := rebalancingWait.ReplaceAllString(pacedRulesText(150), "$1 1m")

	daemon := harness.StartDaemon(t, bootstrap, append(harness.Quick(rulesVariable(t, rules)), env...)...)
	daemon.SkipValidation = true
	return daemon
}

// pacedRules returns the variable for hastened rules that are evaluated no more often than the offsets are read.
func pacedRules(t *testing.T, haste int) string {
	return rulesVariable(t, pacedRulesText(haste))
}

func rulesVariable(t *testing.T, rules string) string {
	return "LOOKOUT_RULES_FILE=" + harness.WriteFile(t, "rules.yml", rules)
}

func pacedRulesText(haste int) string {
	hastened := string(alerts.Hasten(alerts.Shipped(), haste))
	return regexp.MustCompile(`interval: \w+`).ReplaceAllString(hastened, "interval: "+consumerPace.String())
}

func (c consumerCase) series(metric string) string {
	return fmt.Sprintf("kafka_consumergroup_%s{consumergroup=%q,topic=%q}", metric, c.name, c.name)
}

// inState is the sample that says whether the group is running, stopped or idle on its topic.
func (c consumerCase) inState(state string) string {
	return fmt.Sprintf("kafka_consumergroup_topic_info{consumergroup=%q,topic=%q,state=%q} 1", c.name, c.name, state)
}

func (c consumerCase) create(t *testing.T, settings map[string]string) {
	c.CreateTopic(c.name, [][]int32{{1}}, settings)
	c.Commit(c.name, c.name, 0, 0)
	c.daemon.Await(t, c.series("lag_seconds")+" 0")
}

// join returns once the daemon has seen that the group runs.
func (c consumerCase) join(t *testing.T) harness.Member {
	member := c.AddMember(t, c.name, cluster.ClassicGroup, c.name)
	c.daemon.Await(t, c.inState("running"))
	return member
}

// selection limits a daemon or a command to the groups and topics whose names start with the case's.
func (c consumerCase) selection(env ...string) []string {
	pattern := c.name + "(-.*)?"
	return append([]string{"LOOKOUT_GROUP_INCLUDE=" + pattern, "LOOKOUT_TOPIC_INCLUDE=" + pattern}, env...)
}

// withNewDaemon returns the case as seen by a daemon that starts only now.
func (c consumerCase) withNewDaemon(t *testing.T, env ...string) consumerCase {
	c.daemon = consumerDaemon(t, c.Bootstrap(), c.selection(env...)...)
	return c
}

// withFrugalDaemon returns the case as seen by the frugal daemon.
func (c consumerCase) withFrugalDaemon() consumerCase {
	c.daemon = c.frugal
	return c
}

// pass lets so many polls of the offsets go by.
func (c consumerCase) pass(t *testing.T, polls int) {
	awaitPolls(t, c.daemon, "offsets", polls)
}

// hasGroups is false while a busy machine keeps the daemon from polling, and it withdraws the good news.
func hasGroups(metrics harness.Metrics) bool {
	return metrics.Check("no kafka_consumergroup_coordinator_available") != nil
}

func (c consumerCase) scrape(t *testing.T) harness.Metrics {
	t.Helper()
	var metrics harness.Metrics
	harness.Until(t, "the groups are read", func() bool {
		metrics = c.daemon.Scrape(t)
		return hasGroups(metrics)
	})
	return metrics
}

// awaitValue returns the first scrape that passes and has a value for the metric, which may take a search.
func (c consumerCase) awaitValue(t *testing.T, metric string, expected ...string) harness.Metrics {
	t.Helper()
	var metrics harness.Metrics
	harness.Retry(t, func() error {
		metrics = c.daemon.Scrape(t)
		if _, known := metrics[c.series(metric)]; !known {
			return fmt.Errorf("%s is unknown", c.series(metric))
		}
		return metrics.Check(expected...)
	})
	return metrics
}

// watch shows inspect every scrape that has the groups, for so many polls.
func (c consumerCase) watch(t *testing.T, polls int, inspect func(harness.Metrics)) {
	t.Helper()
	inspect(c.scrape(t))
	c.daemon.Watch(t, "offsets", polls, func(metrics harness.Metrics) {
		if hasGroups(metrics) {
			inspect(metrics)
		}
	})
}

func (c consumerCase) hold(t *testing.T, expected ...string) {
	t.Helper()
	c.watch(t, 3, func(metrics harness.Metrics) { require.NoError(t, metrics.Check(expected...)) })
}

// firedAlert is one hit, with the name and severity of its finding.
type firedAlert struct {
	report.Hit
	name     string
	severity string
}

// alerts returns what is firing for this case's group or topic.
func (c consumerCase) alerts(t *testing.T) []firedAlert {
	var fired []firedAlert
	for _, finding := range c.daemon.Findings(t) {
		for _, hit := range finding.Hits {
			if hit.Labels["consumergroup"] == c.name || hit.Labels["topic"] == c.name {
				fired = append(fired, firedAlert{Hit: hit, name: finding.Alert, severity: finding.Severity})
			}
		}
	}
	return fired
}

// alerted reports whether an alert whose name starts so is firing for this case's group or topic.
func (c consumerCase) alerted(t *testing.T, prefix string) bool {
	matches := func(alert firedAlert) bool { return strings.HasPrefix(alert.name, prefix) }
	return slices.ContainsFunc(c.alerts(t), matches)
}

func (c consumerCase) awaitAlert(t *testing.T, name string) firedAlert {
	t.Helper()
	var found firedAlert
	harness.Retry(t, func() error {
		fired := c.alerts(t)
		i := slices.IndexFunc(fired, func(alert firedAlert) bool { return alert.name == name })
		if i < 0 {
			return fmt.Errorf("want %s, got %v", name, fired)
		}
		found = fired[i]
		return nil
	})
	return found
}

// requireOnly requires that no other alerts than these fire for the case, for so many polls.
func (c consumerCase) requireOnly(t *testing.T, polls int, allowed ...string) {
	t.Helper()
	c.watch(t, polls, func(harness.Metrics) {
		for _, alert := range c.alerts(t) {
			require.Contains(t, allowed, alert.name, alert.Description)
		}
	})
}

// check runs the command on the case's groups and topics, with 2 s between its readings.
func (c consumerCase) check(t *testing.T, env ...string) checked {
	t.Helper()
	return checkCluster(t, c.Bootstrap(), c.selection(append(env, harness.Haste(3))...))
}

// aboutConsumers counts the hits of each consumer alert.
func aboutConsumers(findings []report.Finding) map[string]int {
	counts := map[string]int{}
	for _, finding := range findings {
		if finding.Class == "consumer" {
			counts[finding.Alert] += finding.Count
		}
	}
	return counts
}
