//go:build e2e

package test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestRealPromtool(t *testing.T) {
	assert.Contains(t, harness.MustRun(t, exec.Command("promtool", "test", "rules", harness.Path("alerts/rules_test.yml"))), "SUCCESS")
	harness.MustRun(t, exec.Command("promtool", "check", "config", harness.Path("deploy/prometheus.yml")))
	harness.MustRun(t, exec.Command("amtool", "check-config", harness.Path("deploy/alertmanager.yml")))
}

// requireLintFree lets promtool object only to the two names kept from kafka_exporter.
func requireLintFree(t *testing.T, daemon *harness.Daemon) {
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(daemon.Get(t, "/metrics"))
	for line := range strings.Lines(harness.Run(t, lint).Stderr) {
		assert.Regexp(t, `^kafka_consumergroup_(lag|current_offset)_sum `, line)
	}
}

var describedPartition = regexp.MustCompile(`Topic: (\S+)\s+Partition: (\d+)\s+Leader: (\S+)\s+Replicas: (\S+)\s+Isr: ([\d,]*)`)

// requireSameAsKafkasTools compares every partition's ISR, and every commit's lag.
func requireSameAsKafkasTools(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) {
	var isr, lag []string
	count := func(list string) int { return len(strings.FieldsFunc(list, func(r rune) bool { return r == ',' })) }
	for _, p := range describedPartition.FindAllStringSubmatch(harness.MustRun(t, k.Tool("TopicCommand", "--describe")), -1) {
		if p[1] == cluster.ProbeName {
			continue
		}
		labels := fmt.Sprintf("{topic=%q,partition=%q} ", p[1], p[2])
		isr = append(isr, fmt.Sprint("kafka_topic_partition_in_sync_replica", labels, count(p[5])), fmt.Sprint("kafka_topic_partition_replicas", labels, count(p[4])))
	}
	for line := range strings.Lines(harness.MustRun(t, k.Tool("consumer.group.ConsumerGroupCommand", "--describe", "--all-groups"))) {
		if f := strings.Fields(line); len(f) == 9 && f[0] != "GROUP" && f[3] != "-" && f[1] != cluster.ProbeName {
			labels := fmt.Sprintf("{consumergroup=%q,topic=%q,partition=%q} ", f[0], f[1], f[2])
			lag = append(lag, "kafka_consumergroup_current_offset"+labels+f[3], "kafka_consumergroup_lag"+labels+f[5])
		}
	}
	require.NotEmpty(t, isr)
	require.NotEmpty(t, lag)
	metrics := daemon.Await(t, slices.Concat(isr, lag)...)
	assert.Len(t, metrics.Matching("kafka_topic_partition_replicas"), len(isr)/2)
	assert.Len(t, metrics.Matching("kafka_consumergroup_lag{"), len(lag)/2)
}

func TestRealAlertmanagerSeesNoRestart(t *testing.T) {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	sim.CreateTopic("fragile", [][]int32{{3}}, nil)
	alertmanager := harness.StartAlertmanager(t, 60)
	push := "LOOKOUT_ALERTMANAGER_URLS=http://" + alertmanager.Address
	sim.Kill(3)
	first := hastyDaemon(t, sim.Bootstrap(), push)
	alertmanager.Await(t, "pager", "firing", "KafkaBrokerDown")
	alertmanager.Await(t, "tickets", "firing", "KafkaISRShrunk")
	active, pages := alertmanager.Active(t), len(alertmanager.Notifications("pager"))
	require.Zero(t, first.Stop(t))

	// With the shipped rules, this one could not fire for ten minutes by itself.
	second := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick(push)...)
	second.AwaitFiring(t, "KafkaBrokerDown", "KafkaISRShrunk")
	second.Await(t, fmt.Sprintf(`kafka_lookout_alertmanager_push_success{alertmanager="http://%s"} 1`, alertmanager.Address))
	second.Watch(t, "offsets", 6, func(harness.Metrics) { require.Equal(t, active, alertmanager.Active(t)) })
	assert.Len(t, alertmanager.Notifications("pager"), pages)
}
