package positions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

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

// withLatest keeps the later of the two snapshots, and what only the other has among the departed.
func (c content) withLatest(snapshot *sheet) content {
	earlier := c.latest
	c.latest = snapshot
	if snapshot.At < earlier.At {
		c.latest, earlier = earlier, snapshot
	}
	c.departed = withDepartures(c.departed, departures(earlier, c.latest))
	return c
}

// On a full disk, one save gives up at most so many of the oldest snapshots.
const droppedForRoom = 4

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
	// writeSheet is replaced in tests.
	writeSheet func(directory, name string, s *sheet) error
}

// openStore goes on beside the files of a newer release.
func openStore(slot string, limit int64) (*store, error) {
	s, newerErr := openDirectory(filepath.Join(slot, directoryName), limit)
	if !errors.Is(newerErr, state.ErrNewer) {
		return s, newerErr
	}
	s, err := openDirectory(filepath.Join(slot, directoryAfterDowngrade), limit)
	if err != nil {
		return nil, err
	}
	s.damage = errors.Join(newerErr, s.damage)
	return s, nil
}

// openDirectory fails rather than have a file overwritten that it could not read.
func openDirectory(directory string, limit int64) (*store, error) {
	s := &store{directory: directory, limit: limit, sizes: map[string]int64{}, writeSheet: writeSheet}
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

// save reports a full disk, and makes room: the latest and the pinned commits matter more than the oldest.
func (s *store) save(next content) error {
	first := s.saveChanges(next)
	err := first
	for dropped := 0; isFull(err) && dropped < droppedForRoom && len(s.snapshots) > 1; dropped++ {
		_ = s.remove(s.snapshots[0]) // The next write shows whether it helped.
		s.snapshots = s.snapshots[1:]
		err = s.saveChanges(next)
	}
	return first
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// saveChanges writes the snapshot last, so that a commit which it lacks is already among the departed.
func (s *store) saveChanges(next content) error {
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
	return s.writeSheet(s.directory, name, content)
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
		if _, isKept := slices.BinarySearch(s.snapshots, at); !isKept {
			failure = errors.Join(failure, s.remove(at))
		}
	}
	return failure
}

func (s *store) remove(snapshot history.Time) error {
	delete(s.sizes, snapshotFile(snapshot))
	return os.RemoveAll(filepath.Join(s.directory, snapshotFile(snapshot)))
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
