package policy

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const reloadTime = 2 * time.Second

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func ownedBy(owner string) string { return "groups: [{match: g, owner: " + owner + "}]" }

func follow(t *testing.T, path string) *File {
	file, err := Open(path, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	go file.Follow(t.Context())
	return file
}

func ownerIn(file *File) string { return file.Version().Policy.Group("g").Owner }

func TestAChangeIsTakenAndABadOneLeavesTheOldPolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "policy.yml")
		write(t, path, ownedBy("a"))
		file := follow(t, path)
		first := file.Version().Policy
		time.Sleep(reloadTime)
		assert.Same(t, first, file.Version().Policy)

		for content, message := range map[string]string{"grops: []": "line 1", "\n": "it is empty"} {
			write(t, path, content)
			time.Sleep(reloadTime)
			assert.Same(t, first, file.Version().Policy)
			require.ErrorContains(t, file.Version().Refusal, message)
		}
		require.NoError(t, os.Remove(path))
		time.Sleep(reloadTime)
		assert.Same(t, first, file.Version().Policy)
		require.ErrorIs(t, file.Version().Refusal, os.ErrNotExist)

		write(t, path, ownedBy("b"))
		time.Sleep(reloadTime)
		assert.Equal(t, "b", ownerIn(file))
		require.NoError(t, file.Version().Refusal)

		time.Sleep(settleTime / 2) // Between two readings.
		write(t, path, ownedBy("c"))
		file.Reload()
		synctest.Wait()
		assert.Equal(t, "c", ownerIn(file))
	})
}

func TestAFileThatIsStillBeingWrittenIsNotTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "policy.yml")
		write(t, path, ownedBy("a"))
		file := follow(t, path)

		write(t, path, "groups:\n")
		time.Sleep(readInterval + settleTime/2)
		write(t, path, ownedBy("a")+"\n")
		for range 20 {
			time.Sleep(settleTime / 2)
			require.Equal(t, "a", ownerIn(file))
		}
	})
}

// The kubelet writes each version to a new directory, and swaps the link `..data`.
func TestAMountedConfigMapIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mount := t.TempDir()
		publish := func(owner string) {
			write(t, filepath.Join(mount, owner, "policy.yml"), ownedBy(owner))
			require.NoError(t, os.Symlink(owner, filepath.Join(mount, "..data_tmp")))
			require.NoError(t, os.Rename(filepath.Join(mount, "..data_tmp"), filepath.Join(mount, "..data")))
		}
		publish("a")
		require.NoError(t, os.Symlink("..data/policy.yml", filepath.Join(mount, "policy.yml")))
		file := follow(t, filepath.Join(mount, "policy.yml"))

		publish("b")
		time.Sleep(reloadTime)
		assert.Equal(t, "b", ownerIn(file))
	})
}

func TestAByteOrderMarkAndUTF16GiveTheSamePolicy(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example)
	require.NoError(t, err)
	for _, content := range []string{"\uFEFF" + example, wide} {
		path := filepath.Join(t.TempDir(), "policy.yml")
		write(t, path, content)
		loaded, err := Load(path)
		require.NoError(t, err)
		assertIsTheExample(t, loaded)
	}
}
