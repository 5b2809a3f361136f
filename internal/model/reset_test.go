package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/modeltest"
)

// abandoned has a group without members, an hour behind at offset 50 of 100.
func abandoned() *modeltest.Watch {
	w := caughtUp(15 * time.Second)
	w.Cluster.Produce("t", 0, 100, w.Now.Add(-time.Hour))
	w.Cluster.Commit("g", "t", 0, 50)
	return modeltest.Watching(w.Cluster)
}

func TestAResetDoesNotMakeAGroupRun(t *testing.T) {
	for _, target := range []int64{0, 51, 100} {
		idle := abandoned()
		idle.Cluster.Commit("g", "t", 0, target)
		idle.Poll()
		assert.Equal(t, history.Idle, position(idle).Use, "reset to %d", target)

		stopped := abandoned()
		stopped.Cluster.Join("g", "member", "t", 0, 1)
		stopped.Poll()
		leave(stopped, "g")
		stopped.Poll()
		stopped.Cluster.Commit("g", "t", 0, target)
		stopped.Poll()
		assert.Equal(t, history.Stopped, position(stopped).Use, "reset to %d", target)
	}
}

func TestAThirdMoveShowsAConsumerThatIsBehind(t *testing.T) {
	usesAfter := map[time.Duration][]history.Use{
		time.Minute:      {history.Idle, history.Idle, history.Running},
		15 * time.Minute: {history.Idle, history.Idle, history.Running},
		time.Hour:        {history.Idle, history.Stopped, history.Stopped},
	}
	for pause, uses := range usesAfter {
		w := abandoned()
		for move, want := range uses {
			commitMore(w, 0, 1)
			w.Poll()
			assert.Equal(t, want, position(w).Use, "move %d, every %s", move, pause)
			assert.Equal(t, want != history.Running, position(w).AwaitsCommit())
			w.Pass(pause)
		}
	}
}

func TestMendingACommitPastTheEndIsARewindOnlyIfRecordsAreReadAgain(t *testing.T) {
	isRewindTo := map[int64]bool{0: true, 100: false}
	for target, want := range isRewindTo {
		w := abandoned()
		w.Cluster.Commit("g", "t", 0, 100_000)
		w = modeltest.Watching(w.Cluster)
		w.Cluster.Commit("g", "t", 0, target)
		w.Poll()
		assert.Equal(t, want, position(w).RewoundAt() != history.Never, "reset to %d", target)
		assert.Equal(t, history.Idle, position(w).Use)
	}
}
