package state

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

func TestARestartCarriesOnFromPrivateFiles(t *testing.T) {
	for _, id := range []string{"first", "", "../\x1b"} {
		t.Run(fmt.Sprintf("%q", id), func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.setClusterID(id)
				w.runUntilStalled()
				pass(10 * time.Minute)

				d := w.start()
				assert.True(t, d.isStalled())
				assert.True(t, d.fires())
				assert.Equal(t, 600.0, d.value("kafka_lookout_state_away_seconds").Value)
				assert.Equal(t, 1.0, d.success())
				require.NoError(t, filepath.Walk(w.root, func(path string, info fs.FileInfo, err error) error {
					assert.Zero(t, info.Mode().Perm()&0o077, path)
					return err
				}))
			})
		})
	}
}

func TestAnOldStateRaisesNothingUntilItIsSeenAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.runUntilStalled()
		w.Kill(1)
		pass(72 * time.Hour)

		d := w.start()
		pass(2 * time.Minute)
		assert.False(t, d.isStalled())
		assert.False(t, d.fires())

		w.Restart(1)
		pass(10 * time.Second)
		assert.True(t, d.isStalled(), "the memory is kept")
	})
}

func TestAnotherClusterStartsAfreshAndDestroysNothing(t *testing.T) {
	for _, restarts := range []bool{true, false} {
		t.Run(fmt.Sprint("restarts=", restarts), func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.runUntilStalled()
				w.Kill(1)
				d := w.start()
				require.True(t, d.isStalled() && d.fires(), "it expects the cluster that it last saw")
				if !restarts {
					w.Restart(1)
					pass(time.Minute)
				}

				w.setClusterID("second")
				w.Restart(1)
				pass(25 * time.Second)
				assert.False(t, d.isStalled())
				assert.False(t, d.fires())
				assert.FileExists(t, filepath.Join(w.root, "cluster-second", "0", memoryFile))

				w.setClusterID("first")
				pass(25 * time.Second)
				assert.True(t, d.isStalled())
				assert.True(t, d.fires())
			})
		})
	}
}

func TestADaemonThatStartsBesideAnotherTakesOverItsStateInASlotOfItsOwn(t *testing.T) {
	inWorld(t, func(w *world) {
		old := w.start()
		pass(3 * time.Minute)
		next := w.start()
		assert.True(t, next.fires())

		old.stop()
		next.stop()
		for _, slot := range []string{"0", "1"} {
			found, err := readSaved(w.path(slot), "first")
			require.NoError(t, err)
			assert.Len(t, found.Alerts.Alerts, 1)
		}
	})
}

func TestADamagedFileIsSetAsideAndReportedForAWhile(t *testing.T) {
	for _, name := range []string{memoryFile, originFile} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.runUntilStalled()
				require.NoError(t, os.Truncate(w.path("0", name), 40))
				damaged := mustRead(t, w.path("0", name))

				d := w.start()
				assert.Equal(t, name == originFile, d.isStalled())
				pass(14 * time.Minute)
				assert.Zero(t, d.success())
				pass(time.Minute)
				assert.Equal(t, 1.0, d.success())

				kept, _ := filepath.Glob(w.path("0", name+".damaged-*"))
				require.Len(t, kept, 1)
				assert.Equal(t, damaged, mustRead(t, kept[0]))
				// An origin is found to be damaged at the start, and set aside once Kafka has answered.
				warnings := map[string]int{memoryFile: 1, originFile: 2}[name]
				assert.Equal(t, warnings, strings.Count(d.log.String(), "level=WARN"), d.log.String())
			})
		})
	}
}

func TestAFileFromANewerReleaseIsLeftAlone(t *testing.T) {
	for _, name := range []string{memoryFile, originFile} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.runUntilStalled()
				newer := []byte("kafka-lookout " + name + " 99\nin a form that nobody knows yet")
				require.NoError(t, os.WriteFile(w.path("0", name), newer, privateFile))

				w.runUntilStalled()
				assert.Equal(t, newer, mustRead(t, w.path("0", name)))
				assert.True(t, w.start().fires(), "it remembers in another slot")
			})
		})
	}
}

func TestAFailingDiskIsLoggedOnceUntilItMends(t *testing.T) {
	obstacles := map[string]string{"no directory": "", "no new file": "cluster-first/0/memory.tmp/directory/file"}
	for name, obstacle := range obstacles {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				path := filepath.Join(w.root, obstacle)
				require.NoError(t, os.MkdirAll(filepath.Dir(path), privateDirectory))
				require.NoError(t, os.WriteFile(path, nil, privateFile))

				d := w.start()
				pass(5 * time.Minute)
				assert.True(t, d.fires())
				assert.Zero(t, d.success())
				assert.Equal(t, 1, strings.Count(d.log.String(), "Saving state failed"))

				require.NoError(t, os.RemoveAll(w.root))
				pass(time.Minute)
				assert.Equal(t, 1.0, d.success())
				d.stop()
				assert.True(t, w.start().fires())
			})
		})
	}
}

type archiveFunc func(memory history.Memory, directory string) error

func (f archiveFunc) Record(memory history.Memory, directory string) error {
	return f(memory, directory)
}

func TestADiskThatHangsDelaysNeitherPollsNorTheEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		mended := make(chan struct{})
		w.archive = archiveFunc(func(history.Memory, string) error {
			<-mended
			return nil
		})
		d := w.start()
		pass(3 * time.Minute)
		assert.True(t, d.fires())
		assert.Zero(t, d.success())

		start := time.Now()
		d.stop()
		assert.Equal(t, lastSaveLimit, time.Since(start))
		close(mended)
		pass(time.Second)
	})
}

func TestWithoutStateTheArchiveGoesOnInMemory(t *testing.T) {
	inWorld(t, func(w *world) {
		var directories []string
		w.root = Off
		w.archive = archiveFunc(func(_ history.Memory, directory string) error {
			directories = append(directories, directory)
			return nil
		})
		d := w.start()
		d.stop()

		assert.Equal(t, []string{"", ""}, directories)
		assert.False(t, d.value("kafka_lookout_state_success").Known)
		assert.NoDirExists(t, Off)
	})
}

func TestADiskThatHangsAtTheStartDelaysItOnceAndLosesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.runUntilStalled()
		before, err := os.ReadFile(w.path("0", memoryFile))
		require.NoError(t, err)

		w.stall = time.Minute
		start := time.Now()
		d := w.start()
		assert.Equal(t, maybe.Known(1.0), d.value("kafka_up"))
		assert.Less(t, time.Since(start), 2*loadLimit)

		pass(3 * time.Minute)
		assert.Zero(t, d.success())
		after, err := os.ReadFile(w.path("0", memoryFile))
		require.NoError(t, err)
		assert.Equal(t, before, after)
		assert.FileExists(t, w.path("1", memoryFile))
	})
}

func TestADamagedOriginIsReportedAlsoWhileKafkaIsOutOfReach(t *testing.T) {
	inWorld(t, func(w *world) {
		w.runUntilStalled()
		require.NoError(t, os.Truncate(w.path("0", originFile), 30))
		w.Kill(1)

		d := w.start()
		pass(time.Minute)
		assert.Zero(t, d.success())
	})
}
