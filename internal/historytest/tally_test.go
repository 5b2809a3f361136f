package historytest

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// oftenEnough is in how many comparisons each verdict must have been true, and in how many false.
const oftenEnough = 30

const unverifiedTally = "unverified"

// onlyWithoutRead are the verdicts that a daemon with Read has no use for.
var onlyWithoutRead = []string{unverifiedTally, groupPrefix + "min_lag_seconds exported above 0"}

type tallyKey struct {
	name    string
	mayRead bool
}

type outcomes struct {
	yes int
	no  int
}

// tally counts the comparisons that could have failed. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[tallyKey]outcomes
}

func newTally() *tally {
	return &tally{counts: map[tallyKey]outcomes{}}
}

func (t *tally) add(name string, mayRead, held bool) {
	t.mu.Lock()
	defer t.mu.Unlock()

	key := tallyKey{name: name, mayRead: mayRead}
	count := t.counts[key]
	if held {
		count.yes++
	} else {
		count.no++
	}
	t.counts[key] = count
}

func (t *tally) assertNotVacuous(test *testing.T) {
	byName := map[string]outcomes{}
	for key, count := range t.counts {
		if key.mayRead && slices.Contains(onlyWithoutRead, key.name) {
			continue
		}
		byName[fmt.Sprintf("%s, read=%t", key.name, key.mayRead)] = count
	}

	assert.NotEmpty(test, byName)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		count := byName[name]
		test.Logf("%s: %d true, %d false", name, count.yes, count.no)
		assert.GreaterOrEqual(test, min(count.yes, count.no), oftenEnough, name)
	}
}
