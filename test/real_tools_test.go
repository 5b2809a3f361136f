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
	"example.com/kafka-lookout/test/harness"
)

// requireLintFree lets promtool object only to the two names kept from kafka_exporter.
func requireLintFree(t *testing.T, daemon *harness.Daemon) {
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(daemon.Get(t, "/metrics"))
	objections := harness.Run(t, lint).Stderr

	for line := range strings.Lines(objections) {
		assert.Regexp(t, `^kafka_consumergroup_(lag|current_offset)_sum `, line)
	}
}

// requireSameAsKafkasTools compares every partition's ISR, and every commit's lag.
func requireSameAsKafkasTools(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) {
	replicas, inSync := samplesFromTopicsTool(t, k)
	commits, lags := samplesFromGroupsTool(t, k)
	require.NotEmpty(t, replicas)
	require.NotEmpty(t, lags)

	metrics := daemon.Await(t, slices.Concat(replicas, inSync, commits, lags)...)
	assert.Len(t, metrics.Matching("kafka_topic_partition_replicas"), len(replicas))
	assert.Len(t, metrics.Matching("kafka_consumergroup_lag{"), len(lags))
}

var describedPartition = regexp.MustCompile(
	`Topic: (\S+)\s+Partition: (\d+)\s+Leader: \S+\s+Replicas: (\S+)\s+Isr: ([\d,]*)`,
)

// samplesFromTopicsTool turns what kafka-topics.sh prints into the samples that the daemon should export.
func samplesFromTopicsTool(t *testing.T, k *harness.Kafka) (replicas, inSync []string) {
	output := harness.MustRun(t, k.Tool("TopicCommand", "--describe"))
	for _, match := range describedPartition.FindAllStringSubmatch(output, -1) {
		topic := match[1]
		partition := match[2]
		replicaCount := countBrokerIDs(match[3])
		isrCount := countBrokerIDs(match[4])
		if topic == cluster.ProbeName {
			continue
		}

		labels := fmt.Sprintf("{topic=%q,partition=%q}", topic, partition)
		replicas = append(replicas, fmt.Sprintf("kafka_topic_partition_replicas%s %d", labels, replicaCount))
		inSync = append(inSync, fmt.Sprintf("kafka_topic_partition_in_sync_replica%s %d", labels, isrCount))
	}
	return replicas, inSync
}

func countBrokerIDs(commaSeparated string) int {
	return len(strings.FieldsFunc(commaSeparated, func(r rune) bool { return r == ',' }))
}

// samplesFromGroupsTool turns what kafka-consumer-groups.sh prints into the samples that the daemon should export.
func samplesFromGroupsTool(t *testing.T, k *harness.Kafka) (commits, lags []string) {
	const columns = 9
	output := harness.MustRun(t, k.Tool("consumer.group.ConsumerGroupCommand", "--describe", "--all-groups"))
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if len(fields) != columns || fields[0] == "GROUP" {
			continue
		}

		group := fields[0]
		topic := fields[1]
		partition := fields[2]
		commit := fields[3]
		lag := fields[5]
		if commit == "-" || topic == cluster.ProbeName {
			continue
		}

		labels := fmt.Sprintf("{consumergroup=%q,topic=%q,partition=%q}", group, topic, partition)
		commits = append(commits, fmt.Sprintf("kafka_consumergroup_current_offset%s %s", labels, commit))
		lags = append(lags, fmt.Sprintf("kafka_consumergroup_lag%s %s", labels, lag))
	}
	return commits, lags
}
