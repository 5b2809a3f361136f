package harness

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// recorder collects a test's failures instead of failing it.
type recorder struct {
	testing.TB
	failures string
	cleanups []func()
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

func (r *recorder) FailNow() { runtime.Goexit() }

func (r *recorder) Cleanup(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func failuresOf(t *testing.T, test func(testing.TB)) string {
	recorded := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(recorded) })
	running.Wait()

	for _, cleanup := range recorded.cleanups {
		cleanup()
	}
	return recorded.failures
}

const printRace = "echo 'WARNING: DATA RACE' >&2"

func TestARaceFailsACommandThatSucceeds(t *testing.T) {
	failures := failuresOf(t, func(t testing.TB) {
		Run(t, exec.Command("sh", "-c", printRace))
	})
	assert.Contains(t, failures, "DATA RACE")
}

func TestARaceFailsAProcessThatIsKilled(t *testing.T) {
	failures := failuresOf(t, func(t testing.TB) {
		process := Start(t, "racy", exec.Command("sh", "-c", printRace+"; exec sleep 100"))
		Until(t, "it reports", func() bool { return strings.Contains(process.Output(), "RACE") })
	})
	assert.Contains(t, failures, "DATA RACE")
}
