package probe

import (
	"context"

	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

// runUntilDenied keeps the topic and the tasks in step with the topology. It returns
// the first denial, or the context's error, once every task has ended.
func (p *Probe) runUntilDenied(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	tasks := &supervisor{probe: p, onDenial: cancel, running: map[task]runningTask{}}
	defer tasks.stopAll()
	defer cancel(nil)

	log := streak.New(p.options.Logger, "Probe set-up")
	for ctx.Err() == nil {
		if topology := p.options.Cluster.Topology(); topology != nil {
			err := p.ensureTopic(ctx, topology)
			if kafka.Denied(err) {
				return err
			}
			log.Record(p.explain(err))

			wanted := wantedTasks(topology)
			p.metrics.running.Set(oneIf(len(wanted) > 0))
			tasks.runOnly(ctx, wanted)
			p.kafka.Retain(topology.HasAddress)
		}
		wait.For(ctx, p.options.Interval)
	}
	return context.Cause(ctx)
}

// supervisor runs each task in a goroutine of its own.
type supervisor struct {
	probe    *Probe
	onDenial func(error)
	running  map[task]runningTask
}

type runningTask struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// runOnly stops and starts tasks until just the wanted ones run. It stops first,
// because an ending task deletes series that its successor would share.
func (s *supervisor) runOnly(ctx context.Context, wanted map[task]bool) {
	for t := range s.running {
		if !wanted[t] {
			s.stop(t)
		}
	}
	for t := range wanted {
		if _, isRunning := s.running[t]; !isRunning {
			s.start(ctx, t)
		}
	}
}

func (s *supervisor) start(ctx context.Context, t task) {
	ctx, cancel := context.WithCancel(ctx) //nolint:gosec // stop calls it.
	done := make(chan struct{})
	s.running[t] = runningTask{cancel: cancel, done: done}

	go func() {
		defer close(done)
		s.probe.repeat(ctx, t, s.onDenial)
	}()
}

// stop returns when the task has ended.
func (s *supervisor) stop(t task) {
	s.running[t].cancel()
	<-s.running[t].done
	delete(s.running, t)
}

func (s *supervisor) stopAll() {
	for t := range s.running {
		s.stop(t)
	}
}
