// Package probe writes, reads and commits through every broker as a Java
// application would, to see what such an application goes through. It writes
// only to its own topic and groups.
package probe

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/producer"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

// How long missing rights disable the probe before it tries again.
const deniedPause = 10 * time.Minute

// Options says how to probe.
type Options struct {
	Policy     producer.Policy
	Interval   time.Duration
	Snapshot   func() *cluster.Snapshot
	Registerer prometheus.Registerer
	Logger     *slog.Logger
}

// Probe probes one cluster.
type Probe struct {
	Options
	pool    *kafka.Pool
	metrics *metrics
	leaders *leaders
	// id tells our records from those of another daemon.
	id string
}

// New returns a probe that has sent nothing yet.
func New(client *kafka.Client, options Options) *Probe {
	pool := client.NewPool()
	return &Probe{options, pool, newMetrics(options.Registerer), &leaders{pool: pool, snapshot: options.Snapshot}, rand.Text()}
}

// Run probes until the context ends.
func (p *Probe) Run(ctx context.Context) {
	defer p.pool.Close()
	for ctx.Err() == nil {
		if err := p.supervise(ctx); ctx.Err() == nil {
			p.metrics.running.Set(0)
			p.Logger.Error("The probe is disabled for lack of a right; everything else goes on", "err", err, "retry_in", deniedPause,
				"needs", "Create, Alter, Write and Read on topic "+cluster.ProbeName+", and Read on groups with that prefix")
			wait.For(ctx, deniedPause)
		}
	}
}

// task is one thing to do again and again for one broker.
type task struct {
	broker int32
	// partition is one of the probe's topic to deliver to, unless commits is set.
	partition int32
	topicID   [16]byte
	commits   bool
}

// supervise keeps the right tasks running, until one of them is denied.
func (p *Probe) supervise(ctx context.Context) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, deny := context.WithCancelCause(ctx)
	defer deny(nil)
	running, log := map[task]func(){}, streak.New(p.Logger, "Probe set-up")
	for ctx.Err() == nil {
		if topology := p.Snapshot().Topology; topology != nil {
			err := p.provideTopic(ctx, topology)
			if kafka.Denied(err) {
				return err
			}
			log.Record(err)
			wanted := tasks(topology)
			p.metrics.running.Set(flag(len(wanted) > 0))
			for t, stop := range running {
				if !wanted[t] {
					stop()
					delete(running, t)
				}
			}
			for t := range wanted {
				if running[t] == nil {
					running[t] = p.start(ctx, &wg, t, deny)
				}
			}
			p.pool.Retain(topology.HasAddress)
		}
		wait.For(ctx, p.Interval)
	}
	return context.Cause(ctx)
}

// tasks has one writer for each preferred leader, and one committer for each
// broker that coordinates groups or should.
func tasks(topology *cluster.Topology) map[task]bool {
	wanted, covered := map[task]bool{}, map[int32]bool{}
	topic := topology.Topic(cluster.ProbeName)
	if topic == nil {
		return wanted
	}
	for number, partition := range topic.Partitions {
		if broker := partition.Preferred(); !covered[broker] {
			covered[broker], wanted[task{broker: broker, partition: int32(number), topicID: topic.ID}] = true, true
		}
	}
	if offsets := topology.Topic(cluster.OffsetsTopic); offsets != nil {
		for _, partition := range offsets.Partitions {
			wanted[task{broker: coordinator(partition), commits: true}] = true
		}
	}
	return wanted
}

func (p *Probe) start(ctx context.Context, wg *sync.WaitGroup, t task, deny context.CancelCauseFunc) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	wg.Go(func() {
		defer close(done)
		label := fmt.Sprint(t.broker)
		round, name, forget := p.newWriter(t.partition, label).round, "Probe delivery", p.metrics.forgetWriter
		if t.commits {
			round, name, forget = (&committer{Probe: p, broker: t.broker, label: label}).round, "Probe commit", p.metrics.forgetCommitter
		}
		defer forget(label)
		for log := streak.New(p.Logger.With("broker", t.broker), name); ctx.Err() == nil; wait.For(ctx, p.Interval) {
			if err := round(ctx); kafka.Denied(err) {
				deny(err)
			} else if ctx.Err() == nil {
				log.Record(err)
			}
		}
	})
	return func() { cancel(); <-done }
}

var errNoBroker = errors.New("no broker answers")

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
