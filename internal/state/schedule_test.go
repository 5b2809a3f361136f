package state

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/history"
)

func TestTheSavedCommitsAreNeverAMinuteOldAndSavesAreFew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		interval := rapid.IntRange(1, 50).Draw(t, "interval")
		phase := rapid.IntRange(0, interval-1).Draw(t, "phase")
		latest := news{at: time.Unix(1_800_000_000, 0)}
		plan := newSchedule(DefaultMaxAge, time.Duration(interval)*time.Second, latest)

		saves := 0
		for second := range 3600 {
			latest.at = latest.at.Add(time.Second)
			if second%interval == phase {
				latest.readAt = history.TimeOf(latest.at)
			}
			if plan.isDue(latest) {
				plan.noteSave(latest)
				saves++
			}
			if latest.readAt != history.Never && history.TimeOf(latest.at).Sub(plan.saved.readAt) > DefaultMaxAge {
				t.Fatalf("the saved commits are too old after %d s", second)
			}
		}
		require.Less(t, saves, 3600/25+5)
	})
}

func TestNewsIsSavedEarly(t *testing.T) {
	start := time.Unix(1_800_000_000, 0)
	saved := news{at: start.Add(time.Hour)}
	plan := newSchedule(DefaultMaxAge, 15*time.Second, news{at: start})
	plan.noteSave(saved)
	soon := saved.at.Add(time.Second)

	assert.False(t, plan.isDue(news{at: soon}))
	assert.True(t, plan.isDue(news{at: soon, pagedAt: soon}))
	assert.True(t, plan.isDue(news{at: soon, pinsChangedAt: 1}))
	assert.True(t, plan.isDue(news{at: soon, clusterID: "another"}))
	assert.False(t, plan.isDue(news{at: soon, firedAt: soon}))
	assert.True(t, plan.isDue(news{at: soon.Add(DefaultMaxAge / 2), firedAt: soon}))
}
