package test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// These clusters are behind the golden files and the scripts. Every backlog is a whole number of hours
// old, so that its lag rounds to the same figure in every run.

// healthyCluster has three brokers in three racks, and one group that is caught up.
func healthyCluster(t testing.TB) *harness.Simulated {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3, Racks: []string{"a", "b", "c"}})
	createOffsetsTopic(sim, replicated(50))
	sim.CreateTopic("orders", replicated(3), nil)
	sim.Produce("orders", 0, 10)
	sim.Commit("billing", "orders", 0, 10)
	return sim
}

// troubledCluster has four brokers, of which 1 and 4 share a rack, and an offsets topic with one replica.
// Each group has a different trouble.
func troubledCluster(t testing.TB) *harness.Simulated {
	sim := harness.Simulate(t, simulator.Options{Brokers: 4, Racks: []string{"a", "b", "c"}})
	createOffsetsTopic(sim, [][]int32{{1}, {2}, {3}})
	sim.CreateTopic(cluster.TransactionsTopic, [][]int32{{1, 2, 3}}, nil)

	// billing has stalled on orders, and is idle on legacy. shipping is caught up.
	sim.CreateTopic("orders", [][]int32{{1, 2, 3}, {3, 4, 2}}, map[string]string{"min.insync.replicas": "2"})
	sim.CreateTopic("legacy", [][]int32{{3}}, nil)
	sim.ProduceAt("orders", 0, 40, hoursAgo(5))
	sim.ProduceAt("orders", 0, 60, hoursAgo(4))
	sim.ProduceAt("orders", 1, 20, hoursAgo(1))
	sim.ProduceAt("legacy", 0, 9, hoursAgo(6))
	sim.Commit("billing", "orders", 0, 40)
	sim.Commit("billing", "orders", 1, 20)
	sim.Commit("billing", "legacy", 0, 0)
	sim.SetMembers("billing", cluster.ClassicGroup, 2, "orders")
	sim.Commit("shipping", "orders", 0, 100)
	sim.Commit("shipping", "orders", 1, 20)
	sim.SetMembers("shipping", cluster.ConsumerGroup, 1, "orders")

	// ledger stands at an open transaction.
	sim.CreateTopic("payments", [][]int32{{2, 3}}, map[string]string{"min.insync.replicas": "2"})
	sim.BeginTransaction("payments", 0)
	sim.ProduceAt("payments", 0, 5, hoursAgo(1))
	sim.Commit("ledger", "payments", 0, 0)
	sim.SetMembers("ledger", cluster.ConsumerGroup, 1, "payments")

	// Retention is about to delete the backlog of archiver. replay never ends its rebalance.
	sim.CreateTopic("clicks", [][]int32{{4, 1}}, map[string]string{"retention.ms": "12000000"})
	sim.ProduceAt("clicks", 0, 30, hoursAgo(3))
	sim.ProduceAt("clicks", 0, 70, hoursAgo(3))
	sim.ProduceAt("clicks", 0, 10, hoursAgo(2))
	sim.Commit("archiver", "clicks", 0, 0)
	sim.SetMembers("archiver", cluster.ClassicGroup, 1, "clicks")
	sim.Commit("replay", "clicks", 0, 110)
	sim.SetMembers("replay", cluster.ClassicGroup, 1, "clicks")

	// The new replica of clicks never catches up.
	sim.Reassign("clicks", 0, []int32{4, 2})

	sim.Intercept(func(exchange *simulator.Exchange) {
		showRebalancing(exchange.Reply, "replay")
		addSessionTimeout(exchange.Reply)
	})
	return sim
}

func hoursAgo(hours time.Duration) time.Time {
	return time.Now().Add(-hours * time.Hour)
}

func showRebalancing(reply kmsg.Response, group string) {
	const state = "PreparingRebalance"
	switch reply := reply.(type) {
	case *kmsg.ListGroupsResponse:
		for i := range reply.Groups {
			if reply.Groups[i].Group == group {
				reply.Groups[i].GroupState = state
			}
		}
	case *kmsg.DescribeGroupsResponse:
		for i := range reply.Groups {
			if reply.Groups[i].Group == group {
				reply.Groups[i].State = state
			}
		}
	}
}

// addSessionTimeout gives the brokers the setting that audit-producer reads.
func addSessionTimeout(reply kmsg.Response) {
	configs, ok := reply.(*kmsg.DescribeConfigsResponse)
	if !ok {
		return
	}

	timeout := kmsg.DescribeConfigsResponseResourceConfig{Name: "broker.session.timeout.ms", Value: new("12000")}
	for i, resource := range configs.Resources {
		if resource.ResourceType == kmsg.ConfigResourceTypeBroker {
			configs.Resources[i].Configs = append(resource.Configs, timeout)
		}
	}
}

// killEverything stops the controller first, so that no poll can see some of the brokers fenced.
func killEverything(sim *harness.Simulated) {
	sim.KillController()
	killBrokers(sim)
}

func killBrokers(sim *harness.Simulated) {
	for i := range sim.Addresses() {
		sim.Kill(int32(i + 1))
	}
}
