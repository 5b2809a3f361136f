package positions

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

func TestAPositionIsTrueAndNeverLaterThanAsked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp("", "positions")
		require.NoError(t, err)
		defer os.RemoveAll(root)
		r := newRig(t, root)
		defer r.slot.Release()

		start := r.commitAndRecord("g", 0)
		truth := map[int64]int64{start.UnixMilli(): 0}
		last := int64(0)
		for range rapid.IntRange(1, 4).Draw(t, "polls") {
			r.Interval = rapid.SampledFrom([]time.Duration{time.Second, time.Minute, 5 * time.Hour}).Draw(t, "pause")
			switch rapid.IntRange(0, 4).Draw(t, "change") {
			case 0:
				r.drop("g")
				r.record()
			case 1:
				r.loseOffsets()
				r.record()
			case 2:
				r.restart()
			default:
				last = rapid.Int64Range(0, 1000).Draw(t, "offset")
				r.Cluster.Commit("g", "t", 0, last)
				r.record()
			}
			if offset, exists := r.Cluster.Groups["g"].Commits[cluster.TopicPartition{Topic: "t"}]; exists {
				truth[r.Now.UnixMilli()] = offset
			}
		}

		at := start.Add(time.Duration(rapid.Int64Range(0, int64(r.Now.Sub(start))).Draw(t, "at")))
		position := r.mustFind(namedAt("g", at)).Groups[0].Positions[0]
		require.False(t, position.ReadAt.After(at))
		require.Contains(t, truth, position.ReadAt.UnixMilli())
		require.Equal(t, truth[position.ReadAt.UnixMilli()], position.Commits[0].Offset)
		require.Equal(t, fmt.Sprintf("g,t,0,%d\n", last), r.csv(named("g")))
	})
}

func TestAtGivesTheLastPositionUpToThatTime(t *testing.T) {
	r := newRig(t, t.TempDir())
	first := r.commitAndRecord("g", 1)
	second := r.commitAndRecord("g", 2)
	r.commitAndRecord("g", 3)

	assert.Equal(t, "g,t,0,1\n", r.csv(namedAt("g", second.Add(-time.Millisecond))))
	assert.Equal(t, "g,t,0,2\n", r.csv(Query{At: second}))
	assert.Equal(t, "g,t,0,3\n", r.csv(Query{}))

	_, err := r.find(namedAt("g", first.Add(-time.Millisecond)))
	assert.ErrorContains(t, err, "the snapshots begin at "+Clock(first))
	_, err = r.find(named("g", "typo"))
	assert.EqualError(t, err, `no commit of a group "typo" is known`)
}

func TestAPositionIsAsOldAsItsLastReading(t *testing.T) {
	r := newRig(t, t.TempDir())
	readAt := r.commitAndRecord("g", 1)
	r.Cluster.Kill(1)
	r.record()
	r.record()

	position := r.mustFind(named("g")).Groups[0].Positions[0]
	assert.WithinDuration(t, readAt, position.ReadAt, 0)
	assert.Equal(t, Unchecked, position.Commits[0].Flag)
}

func TestAGroupThatIsGoneIsGivenOnlyByName(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Cluster.Commit("expiring", "t", 0, 5)
	r.Cluster.Commit("expiring", "t", 1, 6)
	r.commitAndRecord("g", 1)
	delete(r.Cluster.Groups["expiring"].Commits, cluster.TopicPartition{Topic: "t"})
	r.record()
	r.drop("expiring")
	r.restart()
	r.record()
	r.Now = r.Now.Add(30 * 24 * time.Hour)
	r.record()

	assert.Equal(t, "expiring,t,0,5\nexpiring,t,1,6\n", r.csv(named("expiring")))
	assert.Equal(t, "g,t,0,1\n", r.csv(Query{}))
	assert.Equal(t, 1, r.mustFind(Query{}).OtherGroups)
}

func TestLostPositionsOutlastNewCommitsAndTheMemory(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Cluster.Commit("mended", "t", 0, 5)
	beforeLoss := r.commitAndRecord(`a,"b"`, 1)
	_, err := r.find(Query{Lost: true})
	require.ErrorContains(t, err, "no loss of commits is known")

	r.loseOffsets()
	r.commitAndRecord(`a,"b"`, 1000)
	r.commitAndRecord("mended", 5)
	r.Memory = history.Memory{}
	r.restart()
	r.record()

	assert.Equal(t, `"a,""b""",t,0,1`+"\n", r.csv(Query{Lost: true}))
	assert.True(t, r.mustFind(Query{Lost: true, Groups: []string{"mended"}}).Groups[0].Loss.Back)

	assert.Equal(t, 1, r.mustFind(Query{}).StillLost, "the latest position is the one that it skipped to")
	assert.Zero(t, r.mustFind(named("mended")).StillLost)
	assert.Zero(t, r.mustFind(Query{At: beforeLoss}).StillLost)
}

func TestCommitsAreCheckedAgainstTheLatestLogs(t *testing.T) {
	cases := map[Flag]struct {
		change  func(*rig)
		isGiven bool
	}{
		"":             {change: func(*rig) {}, isGiven: true},
		BeforeStart:    {change: func(r *rig) { r.Cluster.SetLog("t", 0, 501, 1000) }, isGiven: true},
		LogShrunk:      {change: func(r *rig) { r.Cluster.SetLog("t", 0, 0, 500) }, isGiven: true},
		PastEnd:        {change: func(r *rig) { r.Cluster.SetLog("t", 0, 0, 499) }},
		TopicRecreated: {change: func(r *rig) { r.Cluster.Topics["t"].ID[0]++ }},
		TopicDeleted:   {change: func(r *rig) { delete(r.Cluster.Topics, "t") }},
	}
	for flag, c := range cases {
		r := newRig(t, t.TempDir())
		at := r.commitAndRecord("g", 500)
		c.change(r)
		r.record()

		answer := r.mustFind(namedAt("g", at))
		assert.Equal(t, flag, answer.Groups[0].Positions[0].Commits[0].Flag)
		assert.Equal(t, c.isGiven, csvOf(t, answer) == "g,t,0,500\n", flag)
	}
}

func TestGroupsThatKafkasToolCannotResetAreRefused(t *testing.T) {
	r := newRig(t, t.TempDir())
	for _, group := range []string{"line\nbreak", "not\xffutf8", "share"} {
		r.Cluster.Commit(group, "t", 0, 1)
	}
	offsets := r.Cluster.Offsets()
	offsets.Commits["share"][0].ShareLags = []maybe.Of[int64]{maybe.Known[int64](0)}
	r.Read(r.Cluster.Metadata(), offsets)
	require.NoError(t, r.archive.Record(r.Memory, r.slot.Directory))

	answer := r.mustFind(Query{})
	var flags []Flag
	for _, group := range answer.Groups {
		flags = append(flags, group.Positions[0].Commits[0].Flag)
	}
	assert.Equal(t, []Flag{UnusableName, UnusableName, ShareGroup}, flags)
	assert.Empty(t, csvOf(t, answer))
}

func TestEverySlotIsRead(t *testing.T) {
	root := t.TempDir()
	first := newRig(t, root)
	second := newRig(t, root)
	first.Cluster.Commit("halted", "t", 0, 7)
	early := first.commitAndRecord("g", 1)
	second.Now = first.Now
	second.commitAndRecord("g", 2)

	assert.Equal(t, "g,t,0,2\nhalted,t,0,7\n", second.csv(named("g", "halted")))
	answer, err := second.archive.Find(Query{At: early, Now: second.Now})
	require.NoError(t, err)
	assert.Equal(t, "g,t,0,1\nhalted,t,0,7\n", csvOf(t, answer))
}

func TestAnotherClusterIsKeptApart(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.commitAndRecord("old", 1)
	r.Cluster.ID = "two"
	clear(r.Cluster.Groups)
	r.claim()
	r.commitAndRecord("new", 2)

	_, err := r.find(Query{})
	assert.ErrorContains(t, err, "several clusters")
	assert.ErrorContains(t, err, "\ntwo at kafka-1:9092, saved ")
	_, err = FindSaved(r.root, "two", Query{Groups: []string{"old"}, Now: r.Now})
	assert.ErrorContains(t, err, `no commit of a group "old"`)
	answer, err := FindSaved(r.root, "one", Query{Now: r.Now})
	require.NoError(t, err)
	assert.Equal(t, "old,t,0,1\n", csvOf(t, answer))
}

func TestWithoutADirectoryTheLatestAndThePinnedAreKeptUntilThereIsOne(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Cluster.Commit("g", "t", 0, 1)
	r.Poll()
	r.loseOffsets()
	r.Cluster.Commit("g", "t", 0, 1000)
	r.Poll()
	require.NoError(t, r.archive.Record(r.Memory, ""))

	for lost, wanted := range map[bool]string{true: "g,t,0,1\n", false: "g,t,0,1000\n"} {
		answer, err := r.archive.Find(Query{Lost: lost, Now: r.Now})
		require.NoError(t, err)
		assert.Equal(t, wanted, csvOf(t, answer))
	}
	r.record()
	assert.Equal(t, "g,t,0,1\n", r.csv(Query{Lost: true}))
}
