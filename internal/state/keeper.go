package state

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// A disk that hangs holds up the start, or the first poll of another cluster, for no longer than this.
const loadLimit = 10 * time.Second

// Poller has the memory.
type Poller interface {
	Memory() history.Memory
	Resume(expected history.Memory, recall func(clusterID string) maybe.Of[history.Memory])
}

// Archive keeps past positions, in files of its own.
type Archive interface {
	// Record is called with each save. The directory is empty if there is none to write in.
	Record(memory history.Memory, directory string) error
}

// Options says what to keep, and where.
type Options struct {
	// Directory is LOOKOUT_STATE_DIR.
	Directory string
	// Name and Brokers are how the cluster is configured.
	Name    string
	Brokers []string
	// MaxAge is how old the saved commits may get, unless they are read less often.
	MaxAge   time.Duration
	Settings history.Settings

	Poller    Poller
	Collector *collector.Collector
	Alerts    *alerts.Service
	// Archive may be nil.
	Archive    Archive
	Registerer prometheus.Registerer
	Logger     *slog.Logger
}

// Keeper saves what the daemon knows of one cluster, and gives it back after a restart.
type Keeper struct {
	options Options
	root    string
	// rootErr is set if there is no directory, and is ErrOff if the user wants none.
	rootErr error
	health  *health

	// disk is full while store is in use. It is no mutex, so that a wait for it can end.
	disk chan struct{}
	// store is nil until we know which cluster to expect.
	store *store
	// loading is set while a load waits for the disk, and stopping is closed when Run's context ends.
	loading  atomic.Bool
	stopping chan struct{}

	mu        sync.Mutex
	clusterID maybe.Of[string]
}

// NewKeeper returns a keeper that has not touched the disk.
func NewKeeper(options Options) *Keeper {
	k := &Keeper{options: options, disk: make(chan struct{}, 1), stopping: make(chan struct{})}
	k.root, k.rootErr = Root(options.Directory)
	k.health = newHealth(options.Logger)
	if !errors.Is(k.rootErr, ErrOff) {
		k.health.register(options.Registerer)
	}
	return k
}

// Restore loads the state of the cluster that was last seen at these addresses. Call it before anything runs.
func (k *Keeper) Restore() {
	memory := k.load(func() *saved {
		k.health.record(k.checkRoot())
		if id, found := lastClusterID(k.root, k.options.Name, k.options.Brokers, k.health.recordDamage); found {
			return k.open(id)
		}
		return nil
	})
	k.options.Poller.Resume(memory.Value, k.recall)
}

// recall loads the state of a cluster that has answered, unless it is the expected one.
func (k *Keeper) recall(clusterID string) maybe.Of[history.Memory] {
	expected := k.expect(clusterID)
	if maybe.Is(expected, clusterID) {
		return maybe.Of[history.Memory]{}
	}
	if expected.Known {
		k.options.Logger.Warn("Another cluster answers", "id", clusterID, "before", expected.Value)
	}
	return k.load(func() *saved { return k.open(clusterID) })
}

// expect notes which cluster is watched, and returns which was.
func (k *Keeper) expect(clusterID string) maybe.Of[string] {
	k.mu.Lock()
	defer k.mu.Unlock()
	before := k.clusterID
	k.clusterID = maybe.Known(clusterID)
	return before
}

func (k *Keeper) isExpected(clusterID string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return maybe.Is(k.clusterID, clusterID)
}

// load runs read with the disk to itself, and resumes from what that returns in time.
func (k *Keeper) load(read func() *saved) maybe.Of[history.Memory] {
	if k.rootErr != nil {
		k.health.record(k.checkRoot())
		return maybe.Of[history.Memory]{}
	}

	if !k.loading.CompareAndSwap(false, true) {
		return maybe.Of[history.Memory]{} // The disk still hangs on the last one.
	}

	loaded := make(chan *saved)
	gaveUp := make(chan struct{})
	go k.withDisk(func() { k.handOver(read(), loaded, gaveUp) })
	select {
	case found := <-loaded:
		if found == nil {
			return maybe.Of[history.Memory]{}
		}
		return maybe.Known(k.resume(found))
	case <-k.stopping:
	case <-time.After(loadLimit):
		k.health.recordDamage(errors.New("the state took too long to load, and is left as it is"))
	}
	close(gaveUp)
	return maybe.Of[history.Memory]{}
}

// handOver gives up the slot if what it holds comes too late, so that no save overwrites it.
func (k *Keeper) handOver(found *saved, loaded chan<- *saved, gaveUp <-chan struct{}) {
	k.loading.Store(false)
	select {
	case loaded <- found:
	case <-gaveUp:
		k.closeStore()
	}
}

func (k *Keeper) withDisk(work func()) {
	k.disk <- struct{}{}
	defer func() { <-k.disk }()
	k.health.setBusy(true)
	defer k.health.setBusy(false)
	work()
}

func (k *Keeper) checkRoot() error {
	switch {
	case errors.Is(k.rootErr, ErrOff):
		return nil
	case k.rootErr != nil:
		return k.rootErr
	default:
		return checkRoot(k.root)
	}
}

// open returns what was saved of a cluster, or nil.
func (k *Keeper) open(clusterID string) *saved {
	found, err := k.storeOf(clusterID).open()
	if err != nil {
		k.health.record(err)
	}
	return found
}

// storeOf gives up the slot of any other cluster.
func (k *Keeper) storeOf(clusterID string) *store {
	if k.store != nil && k.store.origin.ClusterID == clusterID {
		return k.store
	}
	k.closeStore()
	k.store = &store{
		root:    k.root,
		origin:  Origin{ClusterID: clusterID, Name: k.options.Name, Brokers: k.options.Brokers},
		logger:  k.options.Logger,
		damaged: k.health.recordDamage,
	}
	return k.store
}

func (k *Keeper) closeStore() {
	if k.store != nil {
		k.store.close()
		k.store = nil
	}
}

// resume hands on the alerts and the held series, and returns the memory.
func (k *Keeper) resume(found *saved) history.Memory {
	now := time.Now()
	away := max(0, now.Sub(found.At))
	clusterID := found.Memory.ClusterID
	k.expect(clusterID)
	k.health.recordAbsence(away)
	k.options.Logger.Info("State restored",
		"id", clusterID, "away", away.Round(time.Second), "groups", len(found.Memory.Consumption.Groups))

	// Alertmanager has let the alerts go by then, so they would page anew for what may be long over.
	if away > history.LongAbsence {
		found.Held = nil
		found.Alerts = alerts.Saved{}
	}
	k.options.Collector.Restore(clusterID, found.Held)
	k.options.Alerts.Restore(clusterID, found.Alerts)
	history.Resume(&found.Memory, found.At, now, k.options.Settings)
	return found.Memory
}
