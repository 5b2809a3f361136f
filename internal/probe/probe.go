// Package probe writes, reads and commits through every broker as a Java
// application would, to see what such an application goes through. It writes
// only to its own topic and groups.
package probe

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/producer"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// How long a missing ACL disables the probe before it tries again.
	deniedPause = 10 * time.Minute

	neededACLs = "Create, Alter, Write and Read on topic " + cluster.ProbeName + ", and Read on groups with that prefix"
)

// Options says how to probe.
type Options struct {
	// Policy is how each record is delivered.
	Policy producer.Policy
	// Interval is the pause between two records, or two commits, through one broker.
	Interval   time.Duration
	Cluster    Cluster
	Registerer prometheus.Registerer
	Logger     *slog.Logger
	// Explain, if set, adds advice to an error before it is logged. It is never given nil.
	Explain func(error) error
}

// Probe probes one cluster.
type Probe struct {
	options Options
	kafka   Kafka
	metrics *metrics
	leaders *leaderCache
	// id tells our records from those of another daemon.
	id string
}

// New returns a probe that has sent nothing yet. The pool must be its own: Run closes it.
func New(pool Kafka, options Options) *Probe {
	return &Probe{
		options: options,
		kafka:   pool,
		metrics: newMetrics(options.Registerer),
		leaders: &leaderCache{kafka: pool, cluster: options.Cluster},
		id:      rand.Text(),
	}
}

// Run probes until the context ends.
func (p *Probe) Run(ctx context.Context) {
	defer p.kafka.Close()

	for ctx.Err() == nil {
		denial := p.runUntilDenied(ctx)
		if ctx.Err() != nil {
			return
		}

		p.metrics.running.Set(0)
		p.options.Logger.Error("The probe is disabled for lack of an ACL; everything else goes on",
			"err", p.explain(denial),
			"retry_in", deniedPause,
			"needs", neededACLs,
		)
		wait.For(ctx, deniedPause)
	}
}

func (p *Probe) explain(err error) error {
	if err == nil || p.options.Explain == nil {
		return err
	}
	return p.options.Explain(err)
}
