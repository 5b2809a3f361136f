package harness

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is generous, as nothing waits for it to pass.
const Patience = 100 * time.Second

// Retry calls attempt until it succeeds, and fails the test with its last error.
// It gives up at once on a mistake in an expectation, which no wait can mend.
func Retry(t testing.TB, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	pause := 20 * time.Millisecond
	for {
		err := attempt()
		if err == nil {
			return
		}
		if errors.Is(err, errBadExpectation) {
			require.FailNow(t, err.Error())
		}
		require.False(t, time.Now().After(deadline), "gave up waiting: %v", err)

		time.Sleep(pause)
		pause = min(2*pause, 250*time.Millisecond)
	}
}

// Every calls step after each pause, in the background, until stop is called or the test ends.
func Every(t testing.TB, pause time.Duration, step func()) (stop func()) {
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(pause):
				step()
			}
		}
	})

	stop = sync.OnceFunc(func() {
		close(stopping)
		running.Wait()
	})
	t.Cleanup(stop)
	return stop
}

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Retry(t, func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("not yet: %s", what)
	})
}
