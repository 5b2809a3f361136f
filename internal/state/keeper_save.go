package state

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// DefaultMaxAge leaves time for a poll and a save within the minute that is promised.
	DefaultMaxAge = 50 * time.Second
	// We look so many times in MaxAge whether a save is due.
	looksPerMaxAge = 50
	// A daemon that is asked to stop waits no longer for its last save.
	lastSaveLimit = 2 * time.Second
)

// Run saves until the context ends, and then once more.
func (k *Keeper) Run(ctx context.Context) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		k.saveWhenDue(ctx)
		k.Save()
		k.Close()
	}()

	<-ctx.Done()
	close(k.stopping)
	select {
	case <-ended:
	case <-time.After(lastSaveLimit):
		k.options.Logger.Warn("Stopping before the state is saved")
	}
}

func (k *Keeper) saveWhenDue(ctx context.Context) {
	plan := newSchedule(k.options.MaxAge, k.options.Settings.Precision, k.news())
	for wait.For(ctx, k.options.MaxAge/looksPerMaxAge) {
		if latest := k.news(); plan.isDue(latest) {
			k.Save()
			plan.noteSave(latest)
		}
	}
}

func (k *Keeper) news() news {
	memory := k.options.Poller.Memory()
	latest := news{at: time.Now(), clusterID: memory.ClusterID}
	if !memory.Resumed {
		latest.readAt = memory.Consumption.ReadAt
	}
	latest.pinsChangedAt = memory.Consumption.PinsChangedAt
	latest.firedAt, latest.pagedAt = k.options.Alerts.LastFired()
	return latest
}

// Save saves now. It reports a failure in the log and the metrics.
func (k *Keeper) Save() { k.withDisk(k.save) }

// Close frees the slot for another daemon.
func (k *Keeper) Close() { k.withDisk(k.closeStore) }

func (k *Keeper) save() {
	memory := k.options.Poller.Memory()
	switch {
	case len(memory.Replication.Brokers) == 0:
		k.health.record(k.checkRoot()) // No cluster has answered, so there is nothing to save.
	case !k.isExpected(memory.ClusterID):
		// The first metadata of another is about to be published.
	case k.rootErr != nil:
		k.health.record(cmp.Or(k.checkRoot(), k.archive(memory, "")))
	default:
		k.health.record(k.saveToDisk(memory))
	}
}

// saveToDisk writes the positions before the memory, as they are the only copy of what Kafka may lose.
func (k *Keeper) saveToDisk(memory history.Memory) error {
	store := k.storeOf(memory.ClusterID)
	directory, err := store.directory()
	archiveErr := k.archive(memory, directory)
	if err != nil {
		return err
	}

	now := time.Now()
	held := func(visit func(collector.SavedMetric)) { k.options.Collector.Save(memory.ClusterID, visit) }
	err = cmp.Or(
		store.slot.MarkSaved(now),
		writeSaved(directory, now, memory, k.options.Alerts.Save(memory.ClusterID), held),
		archiveErr,
	)
	if err == nil {
		k.health.recordSave(now)
	}
	return err
}

func (k *Keeper) archive(memory history.Memory, directory string) error {
	if k.options.Archive == nil {
		return nil
	}
	err := k.options.Archive.Record(memory, directory)
	if errors.Is(err, ErrDamaged) {
		k.health.recordDamage(err)
		return nil
	}
	return err
}
