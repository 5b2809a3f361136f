package state

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
)

var addFixture = flag.Bool("add-fixture", false, "write the present version's fixture, if there is none")

// fill gives every field a value that is not zero, and every list two elements.
func fill(value reflect.Value, next func() int64) {
	switch {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.UnixMilli(next())))
	case value.CanInt():
		value.SetInt(next())
	case value.CanUint():
		value.SetUint(uint64(next())%255 + 1)
	case value.CanFloat():
		value.SetFloat(float64(next()) / 4)
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.String:
		value.SetString(fmt.Sprint("text-", next()))
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			fill(value.Field(i), next)
		}
	case value.Kind() == reflect.Map:
		key := reflect.New(value.Type().Key()).Elem()
		element := reflect.New(value.Type().Elem()).Elem()
		fill(key, next)
		fill(element, next)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	default:
		if value.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		}
		for i := range value.Len() {
			fill(value.Index(i), next)
		}
	}
}

func filled(next func() int64) *saved {
	content := &saved{}
	fill(reflect.ValueOf(content).Elem(), next)
	return content
}

func counter() func() int64 {
	var count int64
	return func() int64 {
		count++
		return count
	}
}

// leaves returns a line for each value inside, with its path.
func leaves(path string, value reflect.Value) (lines []string) {
	if at, isTime := value.Interface().(time.Time); isTime {
		return []string{fmt.Sprint(path, " ", at.UnixMilli())}
	}
	switch value.Kind() {
	case reflect.Struct:
		for field, inner := range value.Fields() {
			lines = append(lines, leaves(path+"."+field.Name, inner)...)
		}
	case reflect.Slice:
		for i := range value.Len() {
			lines = append(lines, leaves(fmt.Sprintf("%s[%d]", path, i), value.Index(i))...)
		}
	case reflect.Map:
		for key, element := range value.Seq2() {
			lines = append(lines, leaves(path+".key", key)...)
			lines = append(lines, leaves(path+".value", element)...)
		}
	case reflect.Int64, reflect.Int32:
		lines = append(lines, fmt.Sprint(path, " ", value.Int()))
	case reflect.Uint8:
		lines = append(lines, fmt.Sprint(path, " ", value.Uint()))
	default:
		lines = append(lines, fmt.Sprint(path, " ", value))
	}
	return lines
}

func (s *saved) lines() []string { return leaves("", reflect.ValueOf(*s)) }

func (s *saved) write(t require.TestingT, directory string) {
	held := func(visit func(collector.SavedMetric)) {
		for _, metric := range s.Held {
			visit(metric)
		}
	}
	require.NoError(t, writeSaved(directory, s.At, s.Memory, s.Alerts, held))
}

// It fails when a type in rows.go gains a field that is not packed.
func TestEveryFieldIsReadAsItWasWritten(t *testing.T) {
	directory := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Int64(), 1, 20).Draw(t, "numbers")
		count := counter()
		written := filled(func() int64 { return numbers[int(count())%len(numbers)] })
		before := written.lines()
		written.write(t, directory)

		read, err := readSaved(directory, written.Memory.ClusterID)
		require.NoError(t, err)
		require.Equal(t, before, read.lines())
		require.Equal(t, before, written.lines(), "saving changed the memory")
	})
}

func TestLongListsAreReadWhole(t *testing.T) {
	written := filled(counter())
	consumption := &written.Memory.Consumption
	key := slices.Collect(maps.Keys(consumption.Topics))[0]
	topic := consumption.Topics[key]
	for i := range 2*partLength + 1 {
		key.Name = fmt.Sprint(i)
		consumption.Topics[key] = topic
		written.Memory.Replication.ISRs[key] = [][]int32{{int32(i)}}
		position := history.Position{Commits: []history.Commit{{Offset: int64(i)}}}
		consumption.Groups = append(consumption.Groups, history.Group{Positions: []history.Position{position}})
	}

	directory := t.TempDir()
	written.write(t, directory)
	read, err := readSaved(directory, written.Memory.ClusterID)
	require.NoError(t, err)
	assert.Equal(t, written, read)
}

// A fixture is never written again. A field that is new since is simply not among its lines.
func TestTheFilesOfEveryVersionOpenWhole(t *testing.T) {
	present := filepath.Join("testdata", fmt.Sprint("version-", memoryFormat.Version))
	if *addFixture {
		writeFixture(t, present)
	}
	require.DirExists(t, present, "add it with -add-fixture")

	directories, _ := filepath.Glob("testdata/version-*")
	for _, directory := range directories {
		origin, err := readOrigin(directory)
		require.NoError(t, err)
		read, err := readSaved(directory, origin.ClusterID)
		require.NoError(t, err)

		lines := slices.Concat(leaves("origin", reflect.ValueOf(origin)), read.lines())
		for line := range strings.Lines(string(mustRead(t, filepath.Join(directory, "content.txt")))) {
			line = strings.TrimSuffix(line, "\n")
			assert.True(t, slices.Contains(lines, line), "%s has lost %s", directory, line)
		}
	}
}

func writeFixture(t *testing.T, directory string) {
	require.NoError(t, os.Mkdir(directory, privateDirectory))
	content := filled(counter())
	content.write(t, directory)
	origin := Origin{ClusterID: content.Memory.ClusterID, Name: "prod", Brokers: []string{"a:1"}, SavedAt: content.At}
	require.NoError(t, writeOrigin(directory, origin))

	lines := slices.Concat(leaves("origin", reflect.ValueOf(origin)), content.lines())
	text := strings.Join(lines, "\n") + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(directory, "content.txt"), []byte(text), privateFile))
}

func TestEveryTruncationIsDamage(t *testing.T) {
	directory := t.TempDir()
	content := filled(counter())
	content.write(t, directory)
	require.NoError(t, writeOrigin(directory, Origin{ClusterID: "id"}))

	for _, name := range []string{memoryFile, originFile} {
		path := filepath.Join(directory, name)
		for size := len(mustRead(t, path)) - 1; size >= 0; size-- {
			require.NoError(t, os.Truncate(path, int64(size)))
			_, err := readSaved(directory, content.Memory.ClusterID)
			if name == originFile {
				_, err = readOrigin(directory)
			}
			require.ErrorIs(t, err, ErrDamaged, "%s at %d bytes", name, size)
		}
	}
}

func TestContentThatPassesTheChecksumAndMakesNoSenseCausesNoPanic(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, memoryFile)
	original := filled(counter())
	original.write(t, directory)
	sound, err := readNote(memoryFormat, path)
	require.NoError(t, err)

	rapid.Check(t, func(t *rapid.T) {
		content := []byte(sound)
		content[rapid.IntRange(0, len(content)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		require.NoError(t, memoryFormat.Write(path, func(to io.Writer) error {
			_, err := bytes.NewReader(content).WriteTo(to)
			return err
		}))
		if _, err := readSaved(directory, original.Memory.ClusterID); err != nil {
			require.ErrorIs(t, err, ErrDamaged)
		}
	})
}
