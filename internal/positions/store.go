package positions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/state"
)

// content is all that is needed to go on recording.
type content struct {
	latest   *sheet
	departed *sheet
	pinned   *sheet
}

func emptyContent() content { return content{latest: &sheet{}, departed: &sheet{}, pinned: &sheet{}} }

// store writes the positions of the slot that the daemon holds.
type store struct {
	directory string
	limit     int64
	// snapshots is sorted. It includes those that have gone missing, for the reader to tell of.
	snapshots []history.Time
	// sizes is by file name.
	sizes map[string]int64
	saved content
	// damage is what was found wrong with the files when they were opened.
	damage error
}

// openStore fails rather than have a file overwritten that it could not read.
func openStore(slot string, limit int64) (*store, error) {
	s := &store{directory: filepath.Join(slot, directoryName), limit: limit, sizes: map[string]int64{}}
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return nil, err
	}
	found, err := list(s.directory)
	if err != nil {
		return nil, err
	}
	s.snapshots = found.snapshots

	for i := len(s.snapshots) - 1; i >= 0 && s.saved.latest == nil; i-- {
		if s.saved.latest, err = s.load(snapshotFile(s.snapshots[i])); err != nil {
			return nil, err
		}
	}
	if s.saved.departed, err = s.load(departedFile); err != nil {
		return nil, err
	}
	if s.saved.pinned, err = s.load(pinnedFile); err != nil {
		return nil, err
	}

	for _, at := range s.snapshots {
		s.measure(snapshotFile(at))
	}
	if s.saved.latest != nil {
		s.snapshots = slices.Compact(slices.Sorted(slices.Values(append(s.snapshots, s.saved.latest.Kept...))))
	}
	return s, nil
}

// load returns nil for a file that is missing or damaged.
func (s *store) load(name string) (*sheet, error) {
	loaded, err := readSheet(s.directory, name)
	switch {
	case errors.Is(err, state.ErrDamaged):
		s.damage = errors.Join(s.damage, err)
		_, err = state.SetAside(filepath.Join(s.directory, name))
		return nil, err
	case errors.Is(err, fs.ErrNotExist):
		if len(s.snapshots) > 0 {
			s.damage = errors.Join(s.damage, fmt.Errorf("%w: %w", state.ErrDamaged, err))
		}
		return nil, nil
	}
	s.measure(name)
	return loaded, err
}

func (s *store) measure(name string) {
	if info, err := os.Stat(filepath.Join(s.directory, name)); err == nil {
		s.sizes[name] = info.Size()
	}
}

// save writes what has changed. The snapshot comes last, so that a commit which it lacks is already among the departed.
func (s *store) save(next content) error {
	if next.departed != s.saved.departed {
		if err := s.write(departedFile, next.departed); err != nil {
			return err
		}
		s.saved.departed = next.departed
	}
	if next.pinned != s.saved.pinned {
		if err := s.write(pinnedFile, next.pinned); err != nil {
			return err
		}
		s.saved.pinned = next.pinned
	}
	if s.saved.latest != nil && s.saved.latest.At == next.latest.At {
		return nil
	}
	return s.addSnapshot(next.latest)
}

func (s *store) write(name string, content *sheet) error {
	defer s.measure(name)
	return writeSheet(s.directory, name, content)
}

func (s *store) addSnapshot(latest *sheet) error {
	earlier := slices.DeleteFunc(slices.Clone(s.snapshots), func(at history.Time) bool { return at == latest.At })
	snapshot := *latest
	snapshot.Kept = s.withinLimit(thin(earlier, latest.At))
	if err := s.write(snapshotFile(latest.At), &snapshot); err != nil {
		return err
	}
	s.saved.latest = latest
	s.snapshots = slices.Sorted(slices.Values(append(snapshot.Kept, latest.At)))

	var failure error
	for _, at := range earlier {
		if _, isKept := slices.BinarySearch(s.snapshots, at); isKept {
			continue
		}
		delete(s.sizes, snapshotFile(at))
		if err := os.Remove(filepath.Join(s.directory, snapshotFile(at))); !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// withinLimit drops the oldest snapshots. It leaves room for the one that is about to be written, and for the next.
func (s *store) withinLimit(snapshots []history.Time) []history.Time {
	total := s.sizes[departedFile] + s.sizes[pinnedFile]
	if s.saved.latest != nil {
		total += 2 * s.sizes[snapshotFile(s.saved.latest.At)]
	}
	for i, at := range slices.Backward(snapshots) {
		total += s.sizes[snapshotFile(at)]
		if total > s.limit {
			return snapshots[i+1:]
		}
	}
	return snapshots
}
