package risk

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/modeltest"
	"example.com/kafka-lookout/internal/policy"
)

func TestAnExpendableTopicCountsAsIfItWereNotThere(t *testing.T) {
	expendable, err := policy.Parse([]byte("topics: [{match: a|__.*, expendable: true}]"))
	require.NoError(t, err)

	rapid.Check(t, func(t *rapid.T) {
		c := clustertest.Draw(t)
		if rapid.Bool().Draw(t, "one is down") {
			c.Kill(rapid.SampledFrom(c.Brokers).Draw(t, "down").ID)
		}
		lost := []int32{rapid.SampledFrom(c.Brokers).Draw(t, "lost").ID}
		w := modeltest.Watching(c)
		plain := NewGate(w.Model(), lost)
		w.Policy = expendable
		got := NewGate(w.Model(), lost)

		delete(c.Topics, "a")
		w.Poll()
		want := NewGate(w.Model(), lost)

		require.Equal(t, want.Impact.Topics, got.Impact.Topics)
		require.Equal(t, want.Impact.HaltedGroups, got.Impact.HaltedGroups)
		require.Equal(t, want.Broken, got.Broken)
		require.Equal(t, want.OutOfSyncBrokers, got.OutOfSyncBrokers)
		require.ElementsMatch(
			t,
			plain.Impact.Topics,
			append(got.Impact.Topics, got.Impact.Expendable...),
			"all is listed",
		)
		if want.Impact.Harmful() {
			require.True(t, got.Unsafe())
		}
	})
}
