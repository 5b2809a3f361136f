//go:build e2e

package test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestRealServiceDiscovery(t *testing.T) {
	t.Parallel()
	prod := harness.Simulate(t, simulator.Options{Brokers: 3})
	dr := harness.Simulate(t, simulator.Options{Brokers: 1})
	daemon := hastyDaemon(t, "",
		"LOOKOUT_CLUSTERS=prod,dr",
		"LOOKOUT_PROD_BROKERS="+prod.Bootstrap(),
		"LOOKOUT_DR_BROKERS="+dr.Bootstrap(),
	)

	const template = "scrape_configs: [{job_name: kafka-lookout, scrape_interval: 1s, http_sd_configs: [{url: %q}]}]"
	config := harness.WriteFile(t, "prometheus.yml", fmt.Sprintf(template, daemon.URL("/api/v1/targets")))
	prometheus := harness.RunPrometheus(t, config)
	prometheus.Await(t, `kafka_brokers{cluster="prod"} == 3 and on () kafka_brokers{cluster="dr"} == 1`)
}

func TestRealTwoReplicasGiveOneIncident(t *testing.T) {
	t.Parallel()
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	sim.CreateTopic("fragile", [][]int32{{3}}, nil)
	alertmanager := harness.StartAlertmanager(t, 60)
	first := hastyDaemon(t, sim.Bootstrap())
	second := hastyDaemon(t, sim.Bootstrap())

	// The address is pasted into a YAML list of targets, so it can name both daemons.
	both := &harness.Daemon{Address: first.Address + ", " + second.Address}
	prometheus := harness.StartPrometheus(t, both, alertmanager, 60)
	prometheus.Await(t, "count(kafka_topic_offline_partitions) == 2")

	sim.Kill(3)
	harness.Until(t, "one notification has the alerts of both", func() bool {
		return slices.ContainsFunc(alertmanager.Notifications("pager"), isOutageFromTwoInstances)
	})
	assert.Len(t, alertmanager.Incidents("outage"), 1)
}

func isOutageFromTwoInstances(notification harness.Notification) bool {
	if len(notification.Alerts) < 2 {
		return false
	}

	first := notification.Alerts[0].Labels
	last := notification.Alerts[len(notification.Alerts)-1].Labels
	return first["class"] == "outage" && first["instance"] != last["instance"]
}

func TestRealAlertmanagerSeesNoRestart(t *testing.T) {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	sim.CreateTopic("fragile", [][]int32{{3}}, nil)
	alertmanager := harness.StartAlertmanager(t, 60)
	alertmanagerURL := "http://" + alertmanager.Address
	push := "LOOKOUT_ALERTMANAGER_URLS=" + alertmanagerURL
	sim.Kill(3)

	first := hastyDaemon(t, sim.Bootstrap(), push)
	alertmanager.Await(t, "pager", "firing", "KafkaBrokerDown")
	alertmanager.Await(t, "tickets", "firing", "KafkaISRShrunk")
	active := alertmanager.Active(t)
	pages := len(alertmanager.Notifications("pager"))
	require.Zero(t, first.Stop(t))

	// With the shipped rules, this one could not fire for ten minutes by itself.
	second := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick(push)...)
	second.AwaitFiring(t, "KafkaBrokerDown", "KafkaISRShrunk")
	second.Await(t, fmt.Sprintf("kafka_lookout_alertmanager_push_success{alertmanager=%q} 1", alertmanagerURL))
	second.Watch(t, "offsets", 6, func(harness.Metrics) {
		require.Equal(t, active, alertmanager.Active(t))
	})
	assert.Len(t, alertmanager.Notifications("pager"), pages)
}
