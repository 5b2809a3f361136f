package wait

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestForSleepsTheWholeDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assert.True(t, For(t.Context(), time.Hour))
		assert.Equal(t, time.Hour, time.Since(start))
	})
}

func TestForEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		start := time.Now()
		assert.False(t, For(ctx, time.Hour))
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestASignalRaisedTwiceIsReceivedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signal := NewSignal()
		assert.Empty(t, signal)

		signal.Raise()
		signal.Raise()
		<-signal
		assert.Empty(t, signal)

		signal.Raise()
		assert.Len(t, signal, 1)
		signal.Clear()
		signal.Clear()
		assert.Empty(t, signal)
	})
}
