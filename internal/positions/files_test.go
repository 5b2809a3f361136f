package positions

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/state"
)

var newFixture = flag.String("new-fixture", "", "write a state directory of the present format here")

// eventful has a file of each kind, and returns the time of its first snapshot.
func eventful(r *rig) time.Time {
	r.Cluster.SetLog("t", 1, 20, 9_000_000_000)
	r.Cluster.Commit("lost", "t", 1, 8_999_999_000)
	r.Cluster.Commit("deleted", "t", 0, 3)
	first := r.commitAndRecord("g", 1)
	r.drop("deleted")
	r.commitAndRecord("g", 2)
	r.loseOffsets()
	r.commitAndRecord("g", 1000)
	return first
}

func TestNoTruncationYieldsAWrongPositionOrGoesUntold(t *testing.T) {
	r := newRig(t, t.TempDir())
	first := eventful(r)
	queries := map[string]Query{
		snapshotFile(history.TimeOf(first)): namedAt("g", first),
		snapshotFile(history.TimeOf(r.Now)): named("g"),
		departedFile:                        named("deleted"),
		pinnedFile:                          {Lost: true},
	}
	for name, query := range queries {
		whole := r.read(name)
		for size := range len(whole) {
			r.write(name, whole[:size])
			answer, err := r.find(query)
			if err != nil {
				require.ErrorContains(t, err, r.path(name)+": damaged")
				continue
			}
			require.Contains(t, answer.Problems[0], r.path(name)+": damaged")
			require.Equal(t, "g,t,0,2\n", csvOf(t, answer), "the snapshot before")
		}
		r.write(name, whole)
	}
}

func TestMissingFilesAreTold(t *testing.T) {
	r := newRig(t, t.TempDir())
	first := eventful(r)
	require.NoError(t, os.Remove(r.path(snapshotFile(history.TimeOf(first.Add(time.Minute))))))
	r.restart()
	r.record()
	require.NoError(t, os.Remove(r.path(departedFile)))

	problems := r.mustFind(named("g")).Problems
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0], "lacks 1 snapshot, from "+Clock(first.Add(time.Minute)))
	assert.Contains(t, problems[1], r.path(departedFile))
}

func TestADamagedFileIsSetAsideAndRecordingGoesOn(t *testing.T) {
	r := newRig(t, t.TempDir())
	eventful(r)
	r.write(pinnedFile, []byte("rubbish"))
	r.restart()
	require.ErrorIs(t, r.archive.Record(r.Memory, r.slot.Directory), state.ErrDamaged)
	r.record()

	answer := r.mustFind(Query{Lost: true})
	assert.Equal(t, "g,t,0,2\nlost,t,1,8999999000\n", csvOf(t, answer))
	assert.Contains(t, answer.Problems[0], "has set it aside")
}

func TestANewerReleasesFilesAreLeftAlone(t *testing.T) {
	r := newRig(t, t.TempDir())
	eventful(r)
	newer := bytes.Replace(r.read(departedFile), []byte("positions 1"), []byte("positions 2"), 1)
	r.write(departedFile, newer)
	r.restart()
	r.Poll()

	require.ErrorIs(t, r.archive.Record(r.Memory, r.slot.Directory), state.ErrNewer)
	assert.Equal(t, newer, r.read(departedFile))
	r.commitAndRecord("g", 999)
	assert.Equal(t, "g,t,0,999\n", r.csv(named("g")))
	assert.Contains(t, r.mustFind(named("g")).Problems[0], "newer release")
}

func TestAFullDiskIsReportedAndCostsTheOldestSnapshot(t *testing.T) {
	r := newRig(t, t.TempDir())
	oldest := r.path(snapshotFile(history.TimeOf(r.commitAndRecord("g", 1))))
	r.commitAndRecord("g", 2)
	r.archive.store.writeSheet = func(directory, name string, s *sheet) error {
		if _, err := os.Stat(oldest); err == nil {
			return syscall.ENOSPC
		}
		return writeSheet(directory, name, s)
	}
	r.loseOffsets()
	r.Poll()

	require.ErrorIs(t, r.archive.Record(r.Memory, r.slot.Directory), syscall.ENOSPC)
	assert.Equal(t, "g,t,0,2\n", r.csv(Query{Lost: true}))
	assert.Empty(t, r.mustFind(Query{Lost: true}).Problems)
}

func TestRecordingGoesOnAfterItsDirectoryIsRemoved(t *testing.T) {
	r := newRig(t, t.TempDir())
	eventful(r)
	require.NoError(t, os.RemoveAll(r.path("")))
	r.Poll()
	require.Error(t, r.archive.Record(r.Memory, r.slot.Directory))
	r.record()
	assert.Equal(t, "deleted,t,0,3\n", r.csv(named("deleted")))
}

// The fixtures are never written again: every release must read all that the earlier ones wrote.
func TestTheFilesOfEveryVersionOpenWhole(t *testing.T) {
	if *newFixture != "" {
		r := newRig(t, *newFixture)
		eventful(r)
		r.Now = r.Now.Add(-time.Hour)
		r.record()
	}
	directory := filepath.Join("testdata", "version-1", "cluster-one", "0", directoryName)
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	sheets := map[string]*sheet{}
	for _, entry := range entries {
		sheets[entry.Name()], err = readSheet(directory, entry.Name())
		require.NoError(t, err)
	}
	found, err := json.Marshal(sheets)
	require.NoError(t, err)
	wanted, err := os.ReadFile(filepath.Join("testdata", "version-1.json"))
	require.NoError(t, err)
	assert.JSONEq(t, string(wanted), string(found))

	answer, err := FindSaved(
		filepath.Join("testdata", "version-1"),
		"",
		Query{Lost: true, Now: time.Unix(1_800_001_000, 0)},
	)
	require.NoError(t, err)
	assert.Equal(t, "g,t,0,2\nlost,t,1,8999999000\n", csvOf(t, answer))
	assert.Len(t, answer.Problems, 1, "only that its last snapshot is undated")
}
