package kafka

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func ownWeight(item int) int {
	return item
}

func TestChunkByWeight(t *testing.T) {
	cases := []struct {
		name  string
		items []int
		limit int
		want  [][]int
	}{
		{name: "no items", items: nil, limit: 5, want: nil},
		{name: "exactly the limit", items: []int{2, 3}, limit: 5, want: [][]int{{2, 3}}},
		{name: "over the limit", items: []int{2, 3, 1, 4, 1}, limit: 5, want: [][]int{{2, 3}, {1, 4}, {1}}},
		{name: "heavy items go alone", items: []int{9, 1, 9, 1}, limit: 5, want: [][]int{{9}, {1}, {9}, {1}}},
		{name: "a limit of zero", items: []int{1, 1}, limit: 0, want: [][]int{{1}, {1}}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, slices.Collect(chunkByWeight(c.items, c.limit, ownWeight)))
		})
	}
}

func TestChunksShareTheItemsAndCanBeLeftEarly(t *testing.T) {
	items := []int{1, 2, 3}
	for chunk := range chunkByWeight(items, 1, ownWeight) {
		chunk[0] = 7
		break
	}
	assert.Equal(t, []int{7, 2, 3}, items)
}

func TestInLanesSendsEightChunksAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timeFor := func(chunks int) time.Duration {
			start := time.Now()
			err := inLanes(slices.Chunk(make([]int, chunks), 1), func([]int) error {
				time.Sleep(time.Second)
				return nil
			})
			assert.NoError(t, err)
			return time.Since(start)
		}

		assert.Equal(t, time.Second, timeFor(8))
		assert.Equal(t, 2*time.Second, timeFor(9))
	})
}

func TestInLanesGoesOnAfterAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errFirst := errors.New("first")
		items := make([]int, 20)
		items[0] = 1

		var sent atomic.Int32
		err := inLanes(slices.Chunk(items, 1), func(chunk []int) error {
			sent.Add(1)
			if chunk[0] == 1 {
				return errFirst
			}
			time.Sleep(time.Second)
			return errors.New("later")
		})

		assert.Equal(t, errFirst, err)
		assert.EqualValues(t, 20, sent.Load())
	})
}
