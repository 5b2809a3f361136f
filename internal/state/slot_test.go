package state

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func mustClaim(t *testing.T, root string, origin Origin) *Slot {
	slot, err := Claim(root, origin)
	require.NoError(t, err)
	t.Cleanup(slot.Release)
	require.NoError(t, slot.MarkSaved(time.Now()))
	return slot
}

func TestEachDaemonHasASlotAndFindsItAgain(t *testing.T) {
	root := t.TempDir()
	east := Origin{ClusterID: "id", Brokers: []string{"a:1", "b:1"}}
	west := Origin{ClusterID: "id", Name: "west", Brokers: []string{"c:1"}}
	first := mustClaim(t, root, east)
	second := mustClaim(t, root, west)
	assert.NotEqual(t, first.Directory, second.Directory)

	entries, err := List(root)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, "west", entries[0].Name)
	assert.True(t, entries[1].ConfiguredAs("", []string{"b:1", "a:1"}))

	leftOver := filepath.Join(first.Directory, memoryFile+temporarySuffix)
	require.NoError(t, os.WriteFile(leftOver, nil, privateFile))
	first.Release()
	second.Release()
	assert.Equal(t, first.Directory, mustClaim(t, root, east).Directory)
	assert.NoFileExists(t, leftOver)
}

func TestEveryClusterHasADirectoryOfItsOwnInsideTheRoot(t *testing.T) {
	ids := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", ".", "..", "../x", "a/b", "a\x00", "a", "a\n"}))
	rapid.Check(t, func(t *rapid.T) {
		one := Origin{ClusterID: ids.Draw(t, "one"), Brokers: []string{"a:1"}}
		other := Origin{ClusterID: ids.Draw(t, "other"), Brokers: []string{"b:1"}}
		require.Regexp(t, `^cluster[-.][\w-]{1,64}$`, one.directoryName())
		isSame := one.ClusterID == other.ClusterID && one.ClusterID != ""
		require.Equal(t, isSame, one.directoryName() == other.directoryName())
	})
}

func TestRoot(t *testing.T) {
	cases := []struct{ setting, systemd, xdg, home, expected string }{
		{setting: "mine", systemd: "/a", expected: "mine"},
		{systemd: "/a:/b", xdg: "/x", expected: "/a"},
		{xdg: "/x", home: "/h", expected: "/x/kafka-lookout"},
		{xdg: "relative", home: "/h", expected: "/h/.local/state/kafka-lookout"},
		{setting: "NoNe", systemd: "/a"},
		{},
	}
	for _, c := range cases {
		t.Setenv("STATE_DIRECTORY", c.systemd)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		t.Setenv("HOME", c.home)
		root, err := Root(c.setting)
		assert.Equal(t, c.expected, root)
		assert.Equal(t, c.expected == "", err != nil, "%+v", c)
	}
}
