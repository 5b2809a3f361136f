package test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const runawayRules = `
groups:
  - name: runaway
    interval: 1s
    rules:
      - alert: Runaway
        expr: kafka_up == 1
        labels: {severity: critical, team: '{{range 100000000000}}{{end}}'}
        annotations:
          summary: '{{range 100000000000}}{{end}}'
          description: '{{$x := "a"}}{{range 99}}{{$x = print $x $x | toUpper}}{{end}}'
      - alert: Later
        expr: kafka_brokers == 2
        labels: {severity: critical}
`

func TestARunawayTemplateStopsNeitherAlertsNorTheDaemon(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	rules := "LOOKOUT_RULES_FILE=" + harness.WriteFile(t, "rules.yml", runawayRules)
	daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick(rules)...)

	daemon.AwaitFiring(t, "Runaway")
	assert.Contains(t, daemon.Get(t, "/"), "error expanding template: it needs over")

	sim.Kill(3)
	daemon.AwaitFiring(t, "Later")
	assert.Zero(t, daemon.Stop(t))
}

func TestAReplicaThatIsNamedTwiceMakesOneSeries(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(_ int32, reply *kmsg.MetadataResponse) {
		for _, topic := range reply.Topics {
			if *topic.Topic != "orders" {
				continue
			}
			topic.Partitions[0].Leader = 1
			topic.Partitions[0].Replicas = []int32{1, 2, 2, 1}
			topic.Partitions[0].ISR = []int32{1, 1}
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	awaitPolls(t, daemon, "followers", 2)
	daemon.Await(t,
		`kafka_topic_partition_replicas{topic="orders",partition="0"} 2`,
		`kafka_topic_partition_in_sync_replica{topic="orders",partition="0"} 1`,
		`kafka_broker_out_of_sync_replicas{broker="2"} 1`,
	)
}

func TestOnlyAStorageErrorIsAFailedDisk(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(broker int32, reply *kmsg.DescribeLogDirsResponse) {
		if broker == 1 {
			reply.Dirs = append(reply.Dirs,
				kmsg.DescribeLogDirsResponseDir{Dir: "/unreadable", ErrorCode: kerr.UnknownServerError.Code},
				kmsg.DescribeLogDirsResponseDir{Dir: "/failed", ErrorCode: kerr.KafkaStorageError.Code},
			)
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t,
		`kafka_log_dir_offline{broker="1",path="/failed"} 1`,
		`no kafka_log_dir_offline{path="/unreadable"}`,
		`kafka_lookout_poll_success{source="log_dirs"} 0`,
		"no kafka_topic_size_bytes",
	)
	assert.Contains(t, daemon.Get(t, "/api/v1/status"), `log dir \"/unreadable\"`)
}

func TestJSONHoldsNoControlCharacterOfAName(t *testing.T) {
	const name = "a\u009b2J\u202eb"
	const escaped = `a\u009b2J\u202eb`
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic(name, [][]int32{{3}}, nil)

	result := expect(t, 2, escaped, "check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=3", "-ojson")
	assert.NotContains(t, result.Stdout, name)

	sim.Kill(3)
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.AwaitFiring(t, "KafkaPartitionsOffline")
	status := daemon.Get(t, "/api/v1/status")
	assert.Contains(t, status, escaped)
	assert.NotContains(t, status, name)
}
