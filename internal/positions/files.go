package positions

import (
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/state"
)

// The names in a slot.
const (
	directoryName           = "positions"
	directoryAfterDowngrade = "positions-1"
	departedFile            = "departed"
	pinnedFile              = "pinned"
	snapshotPrefix          = "at-"
)

var format = state.Format{Kind: "positions", Version: 1, MaxSize: 1 << 30}

func snapshotFile(at history.Time) string { return snapshotPrefix + strconv.FormatInt(int64(at), 10) }

// listing is what a directory of positions holds.
type listing struct {
	// snapshots has their times, the oldest first.
	snapshots []history.Time
	setAside  []string
}

// list takes a directory that does not exist for an empty one.
func list(directory string) (listing, error) {
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return listing{}, err
	}

	var found listing
	for _, entry := range entries {
		name := entry.Name()
		at, _ := strconv.ParseInt(strings.TrimPrefix(name, snapshotPrefix), 10, 64)
		switch {
		case name == snapshotFile(history.Time(at)):
			found.snapshots = append(found.snapshots, history.Time(at))
		case strings.Contains(name, ".damaged-"):
			found.setAside = append(found.setAside, name)
		}
	}
	slices.Sort(found.snapshots)
	return found, nil
}

func writeSheet(directory, name string, s *sheet) error {
	return format.Write(filepath.Join(directory, name), func(w io.Writer) error { return gob.NewEncoder(w).Encode(s) })
}

func readSheet(directory, name string) (*sheet, error) {
	var s sheet
	err := format.Read(filepath.Join(directory, name), func(content io.Reader, _ int) error {
		if err := gob.NewDecoder(content).Decode(&s); err != nil {
			return err
		}
		if strings.HasPrefix(name, snapshotPrefix) && name != snapshotFile(s.At) {
			return errors.New("it is the snapshot of another time")
		}
		return s.validate()
	})
	if err != nil {
		return nil, err
	}
	return &s, nil
}

// validate checks what the code that uses a sheet relies on.
func (s *sheet) validate() error {
	for _, topic := range s.Topics {
		if len(topic.Ends) != len(topic.Lengths) {
			return errors.New("a topic's logs are incomplete")
		}
	}
	for i, group := range s.Groups {
		if i > 0 && s.Groups[i-1].Name >= group.Name {
			return errors.New("the groups are out of order")
		}
		for _, position := range group.Positions {
			hasTopic := position.Topic >= 0 && position.Topic < len(s.Topics)
			if !hasTopic || len(position.Partitions) != len(position.Lags) {
				return errors.New("a group's commits are incomplete")
			}
		}
	}
	return nil
}
