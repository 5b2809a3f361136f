package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	lockFile = "lock"
	maxSlots = 64
)

var errTaken = errors.New("another daemon holds the slot")

// Slot is a directory that one daemon alone writes in. The kernel frees it when the process ends.
type Slot struct {
	Directory string
	// Damage is set if the slot's origin was damaged, and has been set aside.
	Damage error

	origin Origin
	lock   *os.File
}

// Claim takes a free slot of the cluster, or makes one. It prefers one that was saved under the same
// configuration, and then the last saved. It passes over the slots whose directories are given.
func Claim(root string, origin Origin, avoid ...string) (*Slot, error) {
	cluster := filepath.Join(root, origin.directoryName())
	if err := os.MkdirAll(cluster, privateDirectory); err != nil {
		return nil, err
	}

	for _, directory := range slotsByPreference(cluster, origin) {
		if slices.Contains(avoid, directory) {
			continue
		}
		lock, err := lockDirectory(directory)
		if errors.Is(err, errTaken) {
			continue
		}
		if err != nil {
			return nil, err
		}
		_, err = readOrigin(directory)
		if errors.Is(err, ErrNewer) {
			_ = lock.Close()
			continue
		}

		removeTemporaryFiles(directory)
		slot := &Slot{Directory: directory, origin: origin, lock: lock}
		if errors.Is(err, ErrDamaged) {
			slot.Damage = setAsideFor(err, filepath.Join(directory, originFile))
		}
		return slot, nil
	}
	return nil, fmt.Errorf("%s: all %d slots are taken", cluster, maxSlots)
}

func slotsByPreference(cluster string, origin Origin) []string {
	entries := listSlots(cluster)
	slices.SortStableFunc(entries, lastSavedFirst)

	var ours, others []string
	for _, entry := range entries {
		if entry.ConfiguredAs(origin.Name, origin.Brokers) {
			ours = append(ours, entry.Directory)
		} else {
			others = append(others, entry.Directory)
		}
	}
	directories := slices.Concat(ours, others)
	for number := range maxSlots {
		if directory := slotDirectory(cluster, number); !slices.Contains(directories, directory) {
			directories = append(directories, directory)
		}
	}
	return directories
}

func lockDirectory(directory string) (*os.File, error) {
	if err := os.MkdirAll(directory, privateDirectory); err != nil {
		return nil, err
	}
	lock, err := openLock(filepath.Join(directory, lockFile))
	if err != nil {
		return nil, err
	}

	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return lock, nil
	}
	_ = lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errTaken
	}
	return nil, &fs.PathError{Op: "lock", Path: lock.Name(), Err: err}
}

// openLock makes do with reading, so that what a read-only directory holds is still remembered.
func openLock(path string) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, privateFile)
	if err != nil && exists(path) {
		return os.Open(path)
	}
	return lock, err
}

// removeTemporaryFiles clears up after a daemon that was killed as it wrote.
func removeTemporaryFiles(directory string) {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, temporarySuffix) {
			_ = root.Remove(path)
		}
		return nil
	})
}

// MarkSaved records whose slot this is, for List and for the next Claim.
func (s *Slot) MarkSaved(at time.Time) error {
	origin := s.origin
	origin.SavedAt = at.UTC()
	return writeOrigin(s.Directory, origin)
}

// isHeld is false once the directory has been removed, as another daemon may then make it anew.
func (s *Slot) isHeld() bool {
	ours, err := s.lock.Stat()
	if err != nil {
		return false
	}
	present, err := os.Stat(s.lock.Name())
	return err == nil && os.SameFile(ours, present)
}

// Release frees the slot, and leaves its files.
func (s *Slot) Release() { _ = s.lock.Close() }
