package positions

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/text"
)

// A running daemon may thin a snapshot between our listing and reading it.
const listingAttempts = 3

// anyTime stands for the latest, even if that is dated after our clock.
const anyTime history.Time = math.MaxInt64

// isBy reports whether a snapshot is known to be from that time or before.
func (s *sheet) isBy(limit history.Time) bool { return limit == anyTime || s.At <= limit && !s.Undated }

// search gathers the few sheets that one query needs.
type search struct {
	query Query
	now   history.Time
	// at is the time asked for, or else anyTime.
	at history.Time

	sources []source
	// oldest is the time of the first snapshot there is.
	oldest   history.Time
	problems []string
}

// source is what one slot, or the daemon's memory, has for the query. A sheet that it lacks is empty.
type source struct {
	content
	// then is its last snapshot up to the time asked for.
	then *sheet
}

func newSearch(query Query) *search {
	s := &search{query: query, now: history.TimeOf(query.Now), at: anyTime}
	if !query.At.IsZero() {
		s.at = history.TimeOf(query.At)
	}
	return s
}

func (s *search) note(err error) {
	if err != nil {
		s.problems = append(s.problems, err.Error())
	}
}

func (s *search) noteSnapshot(at history.Time) {
	if s.oldest == history.Never || at < s.oldest {
		s.oldest = at
	}
}

func (s *search) addMemory(memory content) {
	found := source{content: memory, then: &sheet{}}
	if memory.latest.isBy(s.at) {
		found.then = memory.latest
	}
	s.noteSnapshot(memory.latest.At)
	s.sources = append(s.sources, found)
}

func (s *search) addSlot(slot string) {
	s.addDirectory(filepath.Join(slot, directoryName))
	s.addDirectory(filepath.Join(slot, directoryAfterDowngrade))
}

func (s *search) addDirectory(directory string) {
	var reader *slotReader
	var found source
	for range listingAttempts {
		reader = &slotReader{directory: directory}
		found = reader.read(s.at)
		if !reader.wasOvertaken {
			break
		}
	}

	for _, err := range reader.problems {
		s.note(err)
	}
	if len(reader.snapshots) > 0 {
		s.noteSnapshot(reader.snapshots[0])
	}
	s.sources = append(s.sources, found)
}

// slotReader is one attempt to read a slot.
type slotReader struct {
	directory string
	listing
	problems     []error
	wasOvertaken bool
}

func (r *slotReader) read(at history.Time) source {
	var err error
	if r.listing, err = list(r.directory); err != nil {
		r.problems = append(r.problems, err)
	}
	for _, name := range r.setAside {
		path := filepath.Join(r.directory, name)
		r.problems = append(r.problems, fmt.Errorf("%s was damaged, and the daemon has set it aside", path))
	}

	var found source
	found.latest = r.lastSnapshotBy(anyTime)
	found.then = found.latest
	if !found.latest.isBy(at) {
		found.then = r.lastSnapshotBy(at)
	}
	found.departed = r.readOrEmpty(departedFile)
	found.pinned = r.readOrEmpty(pinnedFile)
	r.noteMissing(found.latest.Kept)
	return found
}

// lastSnapshotBy goes back past those that cannot be read.
func (r *slotReader) lastSnapshotBy(limit history.Time) *sheet {
	for _, at := range slices.Backward(r.snapshots) {
		if at > limit {
			continue
		}
		snapshot, err := readSheet(r.directory, snapshotFile(at))
		switch {
		case err != nil:
			r.problems = append(r.problems, err)
			r.wasOvertaken = r.wasOvertaken || errors.Is(err, fs.ErrNotExist)
		case snapshot.isBy(limit):
			return snapshot
		}
	}
	return &sheet{}
}

func (r *slotReader) readOrEmpty(name string) *sheet {
	found, err := readSheet(r.directory, name)
	if err == nil {
		return found
	}
	// Both files are written before the first snapshot.
	if len(r.snapshots) > 0 || !errors.Is(err, fs.ErrNotExist) {
		r.problems = append(r.problems, err)
	}
	return &sheet{}
}

func (r *slotReader) noteMissing(expected []history.Time) {
	missing := slices.DeleteFunc(slices.Clone(expected), func(at history.Time) bool {
		_, exists := slices.BinarySearch(r.snapshots, at)
		return exists
	})
	if len(missing) == 0 {
		return
	}
	count := text.Plural(len(missing), "snapshot")
	first := Clock(timeOf(missing[0]))
	last := Clock(timeOf(missing[len(missing)-1]))
	r.problems = append(r.problems, fmt.Errorf("%s lacks %s, from %s to %s", r.directory, count, first, last))
}
