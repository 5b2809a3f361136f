package state

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var noteFormat = Format{Kind: "note", Version: 2, MaxSize: 1 << 20}

func writeNote(format Format, path, text string) error {
	return format.Write(path, func(content io.Writer) error {
		_, err := io.WriteString(content, text)
		return err
	})
}

func readNote(format Format, path string) (text string, err error) {
	err = format.Read(path, func(content io.Reader, _ int) error {
		all, err := io.ReadAll(content)
		text = string(all)
		return err
	})
	return text, err
}

func newNote(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "note")
	require.NoError(t, writeNote(noteFormat, path, text))
	return path
}

func mustRead(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestAFileIsReadAsItWasWrittenAndNotAfterAnyChange(t *testing.T) {
	path := newNote(t, "")
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.String().Draw(r, "text")
		require.NoError(r, writeNote(noteFormat, path, text))
		read, err := readNote(noteFormat, path)
		require.NoError(r, err)
		require.Equal(r, text, read)

		content := mustRead(t, path)
		content[rapid.IntRange(0, len(content)-1).Draw(r, "place")] ^= rapid.ByteMin(1).Draw(r, "bits")
		require.NoError(r, os.WriteFile(path, content, privateFile))
		read, err = readNote(noteFormat, path)
		require.True(r, errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer), err)
		require.Empty(r, read)
	})
}

func TestReadTellsItsFailuresApart(t *testing.T) {
	path := newNote(t, "text")

	_, err := readNote(noteFormat, path+"-missing")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = readNote(Format{Kind: "note", Version: 1}, path)
	assert.ErrorIs(t, err, ErrNewer)
	_, err = readNote(Format{Kind: "other", Version: 2}, path)
	assert.ErrorIs(t, err, ErrDamaged)
	_, err = readNote(noteFormat, filepath.Dir(path))
	assert.ErrorIs(t, err, ErrDamaged)

	require.NoError(t, syscall.Mkfifo(path+"-pipe", privateFile))
	_, err = readNote(noteFormat, path+"-pipe")
	assert.ErrorIs(t, err, ErrDamaged)
}

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	path := newNote(t, "old")
	assert.ErrorContains(t, writeNote(noteFormat, path, strings.Repeat("x", 2<<20)), "too much")

	text, err := readNote(noteFormat, path)
	require.NoError(t, err)
	assert.Equal(t, "old", text)
	assert.NoFileExists(t, path+temporarySuffix)
}

func TestReadYieldsNoMoreThanTheLimit(t *testing.T) {
	path := newNote(t, strings.Repeat("x", 1<<20))
	text, _ := readNote(Format{Kind: "note", Version: 2, MaxSize: 10}, path)
	assert.Len(t, text, 10)
}

func TestSettingAsideOverwritesNothing(t *testing.T) {
	path := newNote(t, "first")
	first, err := SetAside(path)
	require.NoError(t, err)
	require.NoError(t, writeNote(noteFormat, path, "second"))
	second, err := SetAside(path)
	require.NoError(t, err)

	for path, expected := range map[string]string{first: "first", second: "second"} {
		text, _ := readNote(noteFormat, path)
		assert.Equal(t, expected, text)
	}
	assert.NotEqual(t, first, second)
}
