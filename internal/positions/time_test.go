package positions

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/history"
)

func TestALogThatWasWipedIsFlaggedHoweverItHasGrownSince(t *testing.T) {
	r := newRig(t, t.TempDir())
	before := r.commitAndRecord("g", 500)
	r.loseOffsets()
	r.Cluster.SetLog("t", 0, 0, 0)
	r.Poll()
	r.Cluster.SetLog("t", 0, 0, 1100)
	r.record()
	r.Memory = history.Memory{}
	r.restart()
	r.commitAndRecord("g", 600)

	flag := func(query Query) Flag { return r.mustFind(query).Groups[0].Positions[0].Commits[0].Flag }
	assert.Equal(t, LogShrunk, flag(namedAt("g", before)))
	assert.Equal(t, LogShrunk, flag(Query{Lost: true}))
	assert.Empty(t, flag(named("g")))
}

func TestThePinsOfADeadDaemonExpireToo(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.commitAndRecord("g", 5)
	r.loseOffsets()
	r.record()
	r.Now = r.Now.Add(history.PinsKept + time.Second)

	_, err := r.find(Query{Lost: true})
	assert.ErrorContains(t, err, "no loss of commits is known")
	assert.Equal(t, "g,t,0,5\n", r.csv(named("g")))
}

func TestAnOlderMemoryDoesNotReplaceTheLastSnapshot(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Interval = 45 * time.Second
	r.commitAndRecord("g", 1)
	r.commitAndRecord("g", 2)
	saved := r.Memory
	r.commitAndRecord("g", 3)

	r.restart()
	history.Resume(&saved, r.Now, r.Now, r.Settings)
	require.NoError(t, r.archive.Record(saved, r.slot.Directory))
	assert.Equal(t, "g,t,0,3\n", r.csv(named("g")))
}

func TestAClockThatIsBehindDatesNoPositionTooEarly(t *testing.T) {
	r := newRig(t, t.TempDir())
	first := r.commitAndRecord("g", 1)
	r.commitAndRecord("g", 1)
	right := r.commitAndRecord("g", 2)

	r.restart()
	r.Now = first.Add(-30 * time.Second)
	history.Resume(&r.Memory, right, r.Now, r.Settings)
	r.commitAndRecord("g", 3)
	assert.Equal(t, "g,t,0,3\n", r.csv(named("g")))
	assert.Contains(t, r.mustFind(named("g")).Problems[0], "the clock has gone back")

	r.Now = right.Add(time.Minute)
	r.record()
	assert.Equal(t, "g,t,0,1\n", r.csv(namedAt("g", first.Add(45*time.Second))))
	assert.Equal(t, "g,t,0,2\n", r.csv(namedAt("g", right.Add(time.Second))))
}
