package positions

import (
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/history"
)

const twoWeeks = 14 * 24 * time.Hour

// keptAfterTwoWeeks returns the snapshots of a daemon that saves at this pace.
func keptAfterTwoWeeks(pace time.Duration) []history.Time {
	start := history.TimeOf(time.Unix(1_800_000_123, 0))
	var kept []history.Time
	for now := start; now.Sub(start) < twoWeeks+2*time.Hour; now = now.Add(pace) {
		kept = append(thin(kept, now), now)
	}
	return kept
}

func TestSnapshotsAreAMinuteApartForTwoHoursAndHourlyForTwoWeeks(t *testing.T) {
	kept := keptAfterTwoWeeks(45 * time.Second)
	now := kept[len(kept)-1]
	assert.GreaterOrEqual(t, now.Sub(kept[0]), twoWeeks)
	assert.Less(t, len(kept), 540)
	for i := 1; i < len(kept); i++ {
		limit := time.Hour + time.Minute
		if now.Sub(kept[i]) <= 2*time.Hour {
			limit = time.Minute
		}
		require.LessOrEqual(t, kept[i].Sub(kept[i-1]), limit)
	}
}

func TestFrequentSnapshotsAreThinnedToOneAMinute(t *testing.T) {
	start := history.TimeOf(time.Unix(1_800_000_000, 0))
	var kept []history.Time
	for second := range time.Duration(600) {
		now := start.Add(second * time.Second)
		kept = append(thin(kept, now), now)
	}
	assert.Len(t, kept, 11)
}

func TestTheLimitDropsTheOldestButNoLastOrPinnedPosition(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.archive.limit = 5000
	first := eventful(r)
	for offset := range int64(20) {
		r.commitAndRecord("other", offset)
		require.LessOrEqual(t, sizeOf(t, r.path("")), r.archive.limit)
	}

	_, err := r.find(namedAt("g", first))
	assert.ErrorContains(t, err, "the snapshots begin at")
	assert.Equal(t, "other,t,0,17\n", r.csv(namedAt("other", r.Now.Add(-2*time.Minute))))

	r.archive.store.limit = 1
	r.record()
	assert.Equal(t, "deleted,t,0,3\nother,t,0,19\n", r.csv(named("deleted", "other")))
	assert.Equal(t, "g,t,0,2\nlost,t,1,8999999000\n", r.csv(Query{Lost: true}))
	assert.Empty(t, r.mustFind(Query{}).Problems)
}

func sizeOf(t require.TestingT, directory string) int64 {
	var total int64
	require.NoError(t, filepath.Walk(directory, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}
