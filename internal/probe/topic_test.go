package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

func TestTheTopicIsCreatedWithAPartitionForEachBroker(t *testing.T) {
	cases := []struct {
		name       string
		racks      []string
		controller string
		want       [][]int32
	}{
		{
			name:       "fewer than three brokers",
			racks:      []string{"", ""},
			controller: "broker-2",
			want:       [][]int32{{1, 2}, {2, 1}},
		},
		{
			name:       "no racks",
			racks:      []string{"", "", "", ""},
			controller: "broker-4",
			want:       [][]int32{{1, 2, 3}, {2, 3, 4}, {3, 4, 1}, {4, 1, 2}},
		},
		{
			name:       "two racks",
			racks:      []string{"a", "a", "a", "b"},
			controller: "broker-4",
			want:       [][]int32{{1, 4, 2}, {2, 4, 3}, {3, 4, 1}, {4, 1, 2}},
		},
		{
			name:       "three racks",
			racks:      []string{"a", "a", "b", "b", "c"},
			controller: "broker-5",
			want:       [][]int32{{1, 3, 5}, {2, 3, 5}, {3, 5, 1}, {4, 5, 1}, {5, 1, 3}},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			runProbe(t, setup{topology: layout{racks: c.racks}.topology()}, func(t *testing.T, r *rig) {
				want := topicChange{
					controller: c.controller,
					assignment: c.want,
					settings: map[string]string{
						"cleanup.policy": "delete",
						"retention.ms":   "3600000",
						"segment.ms":     "3600000",
					},
				}
				assert.Equal(t, []topicChange{want}, r.kafka.requests().topicChanges)
				r.expect("running", "", 0)
			})
		})
	}
}

func TestTheTopicGrowsForNewBrokersAndKeepsItsReplicationFactor(t *testing.T) {
	grown := layout{racks: []string{"a", "b"}, probe: []cluster.Partition{inSync(1, 2), inSync(2, 1)}}
	runProbe(t, setup{topology: grown.topology()}, func(t *testing.T, r *rig) {
		require.Empty(t, r.kafka.requests().topicChanges)

		grown.racks = []string{"a", "b", "a", "a"}
		r.kafka.setTopology(grown.topology())
		r.pass(interval)

		want := topicChange{controller: "broker-4", existing: 2, assignment: [][]int32{{3, 2}, {4, 2}}}
		assert.Equal(t, []topicChange{want}, r.kafka.requests().topicChanges)
	})
}

func TestTheTopicIsNotCreatedWithTooFewReplicas(t *testing.T) {
	thirdIsDown := layout{racks: []string{"a", "b"}, offsets: []cluster.Partition{inSync(1, 2, 3)}}
	runProbe(t, setup{topology: thirdIsDown.topology()}, func(t *testing.T, r *rig) {
		assert.Empty(t, r.kafka.requests().topicChanges)
		assert.Contains(t, r.log.String(), "its topic needs 3 live brokers, and the cluster has 2")
		r.expect("running", "", 0)
	})
}
