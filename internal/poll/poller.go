// Package poll decides when to ask Kafka for what. It advances the memory with
// each source's reading, and publishes snapshots.
package poll

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

// Options says where the cluster is and how often to ask.
type Options struct {
	Bootstrap        []string
	MetadataInterval time.Duration
	OffsetsInterval  time.Duration
	ConfigInterval   time.Duration
	// Settings holds the memory's thresholds.
	Settings history.Settings
	Search   Search
	// Explain adds advice to the error of a poll.
	Explain func(error) error
	Logger  *slog.Logger
}

// Poller watches one cluster.
type Poller struct {
	options  Options
	client   *kafka.Client
	pools    []*kafka.Pool
	liveness *liveness
	polled   wait.Signal
	changed  wait.Signal
	recall   Recall
	// tasks has one entry for each source, and metadata is the first.
	tasks    []*task
	metadata *task

	// advancing lets one reading at a time replace the state.
	advancing sync.Mutex
	// mu guards state and the tasks' outcomes. It is never held for long, as scrapes take it.
	mu    sync.Mutex
	state *state
}

// task is a source with the outcome of its polls.
type task struct {
	source   source
	schedule schedule
	wakeUp   wait.Signal
	// polling is full during a poll, so that one which another source asks for does not overlap this one's own.
	polling chan struct{}
	log     *streak.Log

	status model.Source
	readAt time.Time
	// missedReading is set if the last poll ended without one.
	missedReading bool
}

// New returns a poller that has asked nothing yet.
func New(client *kafka.Client, options Options) *Poller {
	p := newPoller(client, options)
	p.addTasks(p.newSources(client))
	return p
}

func newPoller(client *kafka.Client, options Options) *Poller {
	return &Poller{
		options:  options,
		client:   client,
		liveness: newLiveness(),
		polled:   wait.NewSignal(),
		changed:  wait.NewSignal(),
		state:    &state{},
	}
}

func (p *Poller) addTasks(sources []source) {
	for _, source := range sources {
		schedule := source.schedule()
		p.tasks = append(p.tasks, &task{
			source:   source,
			schedule: schedule,
			wakeUp:   wait.NewSignal(),
			polling:  make(chan struct{}, 1),
			log:      streak.New(p.options.Logger.With("poll", schedule.name), "Poll"),
			status:   model.Source{Name: schedule.name},
		})
	}
	p.metadata = p.tasks[0]
}

// Run polls until the context ends.
func (p *Poller) Run(ctx context.Context) {
	defer p.Close()
	p.poll(ctx, p.metadata)

	var wg sync.WaitGroup
	wg.Go(func() {
		// Start half an interval late, so that this poll does not overlap the others.
		if wait.For(ctx, p.metadata.schedule.interval/2) {
			p.metadata.wakeUp.Raise()
			p.repeat(ctx, p.metadata)
		}
	})
	wg.Go(func() {
		p.pollInOrder(ctx, p.tasks[1:], func(t *task) {
			wg.Go(func() { p.repeat(ctx, t) })
		})
	})
	wg.Wait()
}

// pollInOrder polls each task once, side by side but after the one that it builds on, and then calls done.
func (p *Poller) pollInOrder(ctx context.Context, tasks []*task, done func(*task)) {
	ended := map[string]chan struct{}{}
	for _, t := range tasks {
		ended[t.schedule.name] = make(chan struct{})
	}

	var wg sync.WaitGroup
	for _, t := range tasks {
		wg.Go(func() {
			if before := ended[t.schedule.after]; before != nil {
				awaitEnd(before, t.schedule.waitLimit)
			}
			t.wakeUp.Clear() // This poll will see whatever woke it.
			p.poll(ctx, t)
			close(ended[t.schedule.name])
			done(t)
		})
	}
	wg.Wait()
}

func awaitEnd(ended <-chan struct{}, limit time.Duration) {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	select {
	case <-ended:
	case <-timeout:
	}
}

// repeat polls at every interval and whenever the task is woken.
func (p *Poller) repeat(ctx context.Context, t *task) {
	ticker := time.NewTicker(t.schedule.interval)
	defer ticker.Stop()

	for {
		var soon <-chan time.Time
		if t.schedule.hurry != nil && t.schedule.hurry(*p.currentState()) {
			soon = time.After(hurriedInterval)
		}

		select {
		case <-ctx.Done():
			return
		case <-soon:
		case <-ticker.C:
		case <-t.wakeUp:
		}
		p.poll(ctx, t)
	}
}

// Once polls the metadata and the named sources, or all of them, one time.
// However long the slowest took, the snapshot has them all, and no others.
func (p *Poller) Once(ctx context.Context, names ...string) model.Snapshot {
	start := time.Now()
	p.forgetReadings()
	p.poll(ctx, p.metadata)

	tasks := []*task{p.metadata}
	for _, t := range p.tasks[1:] {
		if len(names) == 0 || slices.Contains(names, t.schedule.name) {
			tasks = append(tasks, t)
		}
	}
	p.pollInOrder(ctx, tasks[1:], func(*task) {})
	return p.snapshot(tasks, func(t *task) bool { return !t.readAt.Before(start) })
}

// Polled has a value whenever a poll has ended since it was last read.
func (p *Poller) Polled() <-chan struct{} { return p.polled }

// AwaitFirstPolls reports false if the context ends before the main sources have been tried. It reads Polled.
// Until then, the rules would see an outage and the probe no brokers.
func (p *Poller) AwaitFirstPolls(ctx context.Context) bool {
	for !p.Snapshot().Monitor.Ready(SourceMetadata, SourceBrokers, SourceConfigs, SourceOffsets) {
		select {
		case <-ctx.Done():
			return false
		case <-p.polled:
		}
	}
	return true
}

// Changed has a value whenever the topology, or whether there is a quorum, has changed since it was last read.
func (p *Poller) Changed() <-chan struct{} { return p.changed }

// Close drops the connections that Once keeps.
func (p *Poller) Close() {
	for _, pool := range p.pools {
		pool.Close()
	}
}
