package state

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Another slot is read instead of our own if it was saved this much later. That happens when a
// daemon starts before the one that it replaces has ended.
const fresherBy = time.Minute

// store is one daemon's place for one cluster. It is not safe for concurrent use.
type store struct {
	root   string
	origin Origin
	logger *slog.Logger
	// damaged is told of each file that was set aside.
	damaged func(error)

	// slot is nil while none is held.
	slot *Slot
	// avoided holds the slots with a file that we must not overwrite.
	avoided []string
}

// lastClusterID returns the one that was last saved under this configuration.
// Failing that, it tells damaged of each origin that may have been ours.
func lastClusterID(root, name string, brokers []string, damaged func(error)) (id string, found bool) {
	entries, _ := List(root) // Saving will report what is wrong with the directory.
	i := slices.IndexFunc(entries, func(entry Entry) bool { return entry.ConfiguredAs(name, brokers) })
	if i >= 0 {
		return entries[i].ClusterID, true
	}
	for _, entry := range entries {
		if errors.Is(entry.Err, ErrDamaged) {
			damaged(entry.Err)
		}
	}
	return "", false
}

// checkRoot reports early what would keep us from saving.
func checkRoot(root string) error {
	if err := os.MkdirAll(root, privateDirectory); err != nil {
		return err
	}
	const writable = 2
	if err := syscall.Access(root, writable); err != nil {
		return &fs.PathError{Op: "write in", Path: root, Err: err}
	}
	return nil
}

// open claims a slot, and returns what was last saved, or nil.
func (s *store) open() (*saved, error) {
	s.close()
	own, err := s.claim()
	if err != nil {
		return nil, err
	}

	slots := listSlots(filepath.Dir(s.slot.Directory))
	slices.SortStableFunc(slots, lastSavedFirst)
	for _, other := range slots {
		isFresher := own == nil || other.SavedAt.Sub(own.At) > fresherBy
		if !isFresher || other.Directory == s.slot.Directory || !other.ConfiguredAs(s.origin.Name, s.origin.Brokers) {
			continue
		}
		theirs, err := readSaved(other.Directory, s.origin.ClusterID)
		if err == nil && (own == nil || theirs.At.After(own.At)) {
			return theirs, nil
		}
	}
	return own, nil
}

// claim takes a slot whose memory file may be overwritten, and returns what that holds, or nil.
func (s *store) claim() (*saved, error) {
	for {
		slot, err := Claim(s.root, s.origin, s.avoided...)
		if err != nil {
			return nil, err
		}
		if slot.Damage != nil {
			s.damaged(slot.Damage)
		}

		path := filepath.Join(slot.Directory, memoryFile)
		found, err := readSaved(slot.Directory, s.origin.ClusterID)
		switch {
		case errors.Is(err, ErrDamaged):
			s.damaged(setAsideFor(err, path))
		case errors.Is(err, ErrNewer):
			s.logger.Warn("State left alone", "err", err)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			s.damaged(err)
		}
		if found != nil || !exists(path) {
			s.slot = slot
			return found, nil
		}
		s.avoided = append(s.avoided, slot.Directory)
		slot.Release()
	}
}

// directory returns that of our slot. If we have none, it claims one without a memory, as we could not go on from that.
func (s *store) directory() (string, error) {
	if s.slot != nil && !s.slot.isHeld() {
		s.close()
	}
	for s.slot == nil {
		found, err := s.claim()
		if err != nil {
			return "", err
		}
		if found != nil {
			s.avoided = append(s.avoided, s.slot.Directory)
			s.close()
		}
	}
	return s.slot.Directory, nil
}

func (s *store) close() {
	if s.slot != nil {
		s.slot.Release()
		s.slot = nil
	}
}
