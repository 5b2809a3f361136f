package positions

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/text"
)

// A running daemon may thin a snapshot between our listing and reading it.
const listingAttempts = 3

// search gathers the few sheets that one query needs.
type search struct {
	query Query
	now   history.Time
	// at is the time asked for, or now.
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
	s := &search{query: query, now: history.TimeOf(query.Now), at: history.TimeOf(query.Now)}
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
	if memory.latest.At <= s.at {
		found.then = memory.latest
	}
	s.noteSnapshot(memory.latest.At)
	s.sources = append(s.sources, found)
}

func (s *search) addSlot(slot string) {
	var reader *slotReader
	var found source
	for range listingAttempts {
		reader = &slotReader{directory: filepath.Join(slot, directoryName)}
		found = reader.read(s.at, s.now)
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

func (r *slotReader) read(at, now history.Time) source {
	var err error
	if r.listing, err = list(r.directory); err != nil {
		r.problems = append(r.problems, err)
	}
	for _, name := range r.setAside {
		path := filepath.Join(r.directory, name)
		r.problems = append(r.problems, fmt.Errorf("%s was damaged, and the daemon has set it aside", path))
	}

	var found source
	found.latest = r.lastSnapshotBy(now)
	found.then = found.latest
	if found.latest.At > at {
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
		if err == nil {
			return snapshot
		}
		r.problems = append(r.problems, err)
		r.wasOvertaken = r.wasOvertaken || errors.Is(err, fs.ErrNotExist)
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
