package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Entry is a slot as a reader finds it. A daemon may or may not hold it.
type Entry struct {
	// Directory holds the slot's files. The slots of one cluster have the same parent.
	Directory string
	// Origin is empty if Err is set. The slot's other files may be sound even so.
	Origin
	Err error
}

// List returns every slot of every cluster, the last saved first. It takes no lock and changes nothing.
func List(root string) ([]Entry, error) {
	clusters, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var entries []Entry
	for _, cluster := range clusters {
		if cluster.IsDir() && strings.HasPrefix(cluster.Name(), "cluster") {
			entries = append(entries, listSlots(filepath.Join(root, cluster.Name()))...)
		}
	}
	slices.SortStableFunc(entries, lastSavedFirst)
	return entries, nil
}

func lastSavedFirst(a, b Entry) int { return b.SavedAt.Compare(a.SavedAt) }

func listSlots(cluster string) []Entry {
	slots, err := os.ReadDir(cluster)
	if err != nil {
		return []Entry{{Directory: slotDirectory(cluster, 0), Err: err}}
	}

	var entries []Entry
	for _, slot := range slots {
		if _, err := strconv.Atoi(slot.Name()); err != nil || !slot.IsDir() {
			continue
		}
		entry := Entry{Directory: filepath.Join(cluster, slot.Name())}
		entry.Origin, entry.Err = readOrigin(entry.Directory)
		entries = append(entries, entry)
	}
	return entries
}

func slotDirectory(cluster string, number int) string {
	return filepath.Join(cluster, strconv.Itoa(number))
}
