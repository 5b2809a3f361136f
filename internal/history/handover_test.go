package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// readFromNewCoordinator returns the group g as it is afterwards.
func (w coordinated) readFromNewCoordinator(pause time.Duration) history.Group {
	return readAfter(w.Watch, pause, func(o *cluster.Offsets) {
		for i := range o.Groups.Listed {
			o.Groups.Listed[i].Coordinator = 2
		}
	}).Groups[0]
}

func TestANewCoordinatorsOlderCommitIsBelievedOnlyIfItLasts(t *testing.T) {
	for later, isRewind := range map[int64]bool{39: true, 41: false} {
		w := newCoordinated()
		readAt := history.TimeOf(w.Now)
		w.commit("g", 39)
		for range 3 {
			group := w.readFromNewCoordinator(time.Second)
			assert.EqualValues(t, 40, group.Positions[0].Commits[0].Offset)
			assert.Equal(t, readAt, group.ReadAt)
		}

		w.commit("g", later)
		position := w.readFromNewCoordinator(interval).Positions[0]
		assert.Equal(t, later, position.Commits[0].Offset)
		assert.Equal(t, isRewind, position.RewoundAt != history.Never)
		assert.Empty(t, w.pinned())
	}
}

func TestALossIsSeenThoughTheCoordinatorIsNew(t *testing.T) {
	w := newCoordinated()
	w.wipe()
	for range 12 {
		w.readFromNewCoordinator(time.Second)
	}
	assert.Equal(t, []string{"g", "idle"}, w.lost())
	assert.Equal(t, map[string]int64{"g": 40, "idle": 10}, w.pinned())
}
