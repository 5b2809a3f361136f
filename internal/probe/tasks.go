package probe

import (
	"context"
	"fmt"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

type taskKind int

const (
	writeTask taskKind = iota
	commitTask
)

// task is one thing to do again and again through one broker.
type task struct {
	kind   taskKind
	broker int32

	// These are set for a writeTask. With the ID, a topic that is created anew gets new writers.
	partition int32
	topicID   [16]byte
}

// wantedTasks has one writer for each preferred leader of the probe's topic, and
// one committer for each broker that coordinates groups or should.
func wantedTasks(topology *cluster.Topology) map[task]bool {
	topic := topology.Topic(cluster.ProbeName)
	if topic == nil {
		return nil
	}

	wanted := map[task]bool{}
	hasWriter := map[int32]bool{}
	for number, partition := range topic.Partitions {
		broker := partition.Preferred()
		if hasWriter[broker] {
			continue
		}
		hasWriter[broker] = true
		wanted[task{kind: writeTask, broker: broker, partition: int32(number), topicID: topic.ID}] = true
	}

	if offsets := topology.Topic(cluster.OffsetsTopic); offsets != nil {
		for _, partition := range offsets.Partitions {
			wanted[task{kind: commitTask, broker: coordinatorOf(partition)}] = true
		}
	}
	return wanted
}

// worker carries out a task.
type worker interface {
	// name is what the log calls it.
	name() string
	// round does the task once.
	round(ctx context.Context) error
	// deleteSeries removes its broker's series when the task ends.
	deleteSeries()
}

func (p *Probe) newWorker(t task) worker {
	label := fmt.Sprint(t.broker)
	if t.kind == commitTask {
		return p.newCommitter(t.broker, label)
	}
	return p.newWriter(t.partition, label)
}

// repeat does a task until the context ends. It passes a denial to onDenial, and logs any other failure.
func (p *Probe) repeat(ctx context.Context, t task, onDenial func(error)) {
	worker := p.newWorker(t)
	defer worker.deleteSeries()

	log := streak.New(p.options.Logger.With("broker", t.broker), worker.name())
	for ctx.Err() == nil {
		err := worker.round(ctx)
		if kafka.Denied(err) {
			onDenial(err)
			return
		}
		if ctx.Err() != nil {
			return
		}

		log.Record(p.explain(err))
		wait.For(ctx, p.options.Interval)
	}
}
