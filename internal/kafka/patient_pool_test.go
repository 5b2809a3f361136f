package kafka

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/security"
)

// pollEachMinute sends so many requests through a pool's gate, and returns the minutes in which one was answered.
func pollEachMinute(t *testing.T, pool *Pool, minutes int, send func(context.Context) (int, error)) []int {
	var answered []int
	for minute := range minutes {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		if _, err := sendThroughGate(ctx, pool.gate, "kafka:9092", "DescribeLogDirs", send); err == nil {
			answered = append(answered, minute)
		}
		<-ctx.Done()
		cancel()
		pool.Retain(func(string) bool { return false })
		time.Sleep(50 * time.Second)
	}
	return answered
}

func TestOneUnansweredRequestHidesABrokerForThreeMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewClient(security.Settings{}).NewPatientPool()
		defer pool.Close()

		var sent atomic.Int32
		answered := pollEachMinute(t, pool, 6, func(ctx context.Context) (int, error) {
			if sent.Add(1) == 1 {
				<-ctx.Done()
			}
			return 0, ctx.Err()
		})
		assert.Equal(t, []int{3, 4, 5}, answered)
	})
}

func TestABlockedBrokerIsSentTwoRequestsAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewClient(security.Settings{}).NewPatientPool()
		defer pool.Close()

		for range 2 {
			var sent atomic.Int32
			unblocked := make(chan struct{})
			send := func(context.Context) (int, error) {
				sent.Add(1)
				<-unblocked
				return 0, nil
			}
			require.Empty(t, pollEachMinute(t, pool, 50, send))
			assert.EqualValues(t, 2, sent.Load())

			close(unblocked)
			assert.Equal(t, []int{0, 1}, pollEachMinute(t, pool, 2, send))
		}
	})
}
