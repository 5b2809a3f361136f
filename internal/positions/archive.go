package positions

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/state"
)

// Archive records one daemon's view of one cluster. Without a directory, it
// has only the latest commits, the departed and the pinned ones.
type Archive struct {
	brokers []string
	limit   int64

	// These belong to Record.
	store *store
	// readAt and pinsChangedAt are those of the last memory.
	readAt        history.Time
	pinsChangedAt history.Time

	// mu guards current, which only Record changes.
	mu      sync.Mutex
	current recorded
}

// recorded is the outcome of the last Record.
type recorded struct {
	content
	clusterID string
	slot      string
}

// NewArchive returns an empty archive of the cluster at these bootstrap addresses.
func NewArchive(brokers []string) *Archive {
	return &Archive{brokers: brokers, limit: sizeLimit, current: recorded{content: emptyContent()}}
}

// Record adds the memory's commits, and saves them in the slot's directory unless that is empty.
// Whatever it returns, they can be found afterwards. It must be called from one goroutine at a time.
func (a *Archive) Record(memory history.Memory, slot string) error {
	consumption := memory.Consumption
	if consumption.ReadAt == history.Never {
		return nil
	}
	next := a.current
	if memory.ClusterID != next.clusterID {
		next = recorded{content: emptyContent(), clusterID: memory.ClusterID}
		a.readAt = history.Never
		a.pinsChangedAt = history.Never
	}
	if slot != next.slot {
		next.slot = slot
		a.store = nil
	}

	var openErr error
	if slot != "" && a.store == nil {
		next.content, openErr = a.open(slot, next.content)
	}
	next.content = a.add(memory, next.content)

	a.mu.Lock()
	a.current = next
	a.mu.Unlock()

	if slot == "" || a.store == nil {
		return openErr
	}
	saveErr := a.store.save(next.content)
	if errors.Is(saveErr, fs.ErrNotExist) {
		a.store = nil // Someone has removed the directory, so all must be written again.
	}
	return errors.Join(openErr, saveErr)
}

func (a *Archive) add(memory history.Memory, next content) content {
	consumption := memory.Consumption
	// After a crash, the memory that was saved may be older than the last snapshot.
	isOld := memory.Resumed && consumption.ReadAt < next.latest.At
	if !isOld && consumption.ReadAt != a.readAt && consumption.ReadAt != next.latest.At {
		next = next.withLatest(newSnapshot(consumption, next.latest))
	}
	if consumption.PinsChangedAt != a.pinsChangedAt || hasExpiredPins(next.pinned, consumption.ReadAt) {
		next.pinned = withEarlierPins(newPinned(consumption), next.pinned)
	}
	a.readAt = consumption.ReadAt
	a.pinsChangedAt = consumption.PinsChangedAt
	return next
}

// open adds what an earlier process left in the slot.
func (a *Archive) open(slot string, ours content) (content, error) {
	opened, err := openStore(slot, a.limit)
	if err != nil {
		return ours, err
	}
	a.store = opened

	saved := opened.saved
	if saved.departed != nil {
		ours.departed = withDepartures(saved.departed, ours.departed)
	}
	if saved.pinned != nil {
		ours.pinned = withEarlierPins(ours.pinned, saved.pinned)
	}
	if saved.latest != nil {
		ours = ours.withLatest(saved.latest)
	}
	return ours, opened.damage
}

// Find answers from what was last recorded, and from every slot of the cluster. It may run beside Record.
func (a *Archive) Find(query Query) (*Answer, error) {
	a.mu.Lock()
	current := a.current
	a.mu.Unlock()
	if current.latest.At == history.Never {
		return nil, errors.New("the daemon has not read the offsets since it started; " +
			"without --url, `kafka-lookout offsets` reads what it has saved")
	}

	search := newSearch(query)
	search.addMemory(current.content)
	if current.slot != "" {
		clusterDirectory := filepath.Dir(current.slot)
		entries, err := state.List(filepath.Dir(clusterDirectory))
		search.note(err)
		for _, entry := range entries {
			if filepath.Dir(entry.Directory) == clusterDirectory {
				search.addSlot(entry.Directory)
			}
		}
	}
	return search.answer(current.clusterID, a.brokers)
}
