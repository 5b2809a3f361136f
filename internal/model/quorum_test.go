package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

func TestAQuorumThatIsNotHiddenIsLostWithoutEverAnswering(t *testing.T) {
	w := caughtUp(time.Second)
	w.Read(&cluster.Quorum{NoController: true, NotHidden: true})
	assert.True(t, w.Model().Quorum.Lost())
}

func TestAQuorumWhoseLogAdvancesIsAvailable(t *testing.T) {
	w := caughtUp(time.Second)
	w.Read(&cluster.Quorum{LogAdvances: true})
	assert.False(t, w.Model().Quorum.Available.Known, "a service that hides it has no such metric")

	w.Read(&cluster.Quorum{Leader: maybe.Known[int32](1)}, &cluster.Quorum{LogAdvances: true})
	assert.Equal(t, maybe.Known(true), w.Model().Quorum.Available)
}

func TestALeaderWithoutAMajorityIsNoQuorum(t *testing.T) {
	w := caughtUp(time.Second)
	voters := []cluster.Voter{{ID: 1, Following: true}, {ID: 2}, {ID: 3}}
	w.Read(&cluster.Quorum{Leader: maybe.Known[int32](1), Voters: voters})
	assert.True(t, w.Model().Quorum.Lost())
}
