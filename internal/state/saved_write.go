package state

import (
	"encoding/gob"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

const partLength = 200

// heldSeries visits them, so that they need not all be in memory.
type heldSeries func(visit func(collector.SavedMetric))

func writeSaved(directory string, at time.Time, memory history.Memory, raised alerts.Saved, held heldSeries) error {
	return memoryFormat.Write(filepath.Join(directory, memoryFile), func(content io.Writer) error {
		first := head{SavedAt: history.TimeOf(at), Memory: memory, EvaluatedAt: raised.At}
		first.Memory.Consumption.Topics = nil
		first.Memory.Replication.ISRs = nil
		first.Memory.Consumption.Groups = nil
		w := &partWriter{encoder: gob.NewEncoder(content)}
		w.err = w.encoder.Encode(&first)

		w.writeTopics(memory.Consumption.Topics)
		w.writeISRs(memory.Replication.ISRs)
		w.writeGroups(memory.Consumption.Groups)
		for some := range slices.Chunk(raised.Alerts, partLength) {
			w.write(part{Alerts: some})
		}
		held(func(metric collector.SavedMetric) { w.write(part{Held: []collector.SavedMetric{metric}}) })
		w.write(part{Last: true})
		return w.err
	})
}

// partWriter keeps the first error.
type partWriter struct {
	encoder *gob.Encoder
	packer  packer
	err     error
}

// write adds what has been packed since the last part.
func (w *partWriter) write(p part) {
	p.Packed = w.packer.data
	if w.err == nil {
		w.err = w.encoder.Encode(&p)
	}
	w.packer = packer{data: p.Packed[:0]}
}

func (w *partWriter) writeTopics(all map[cluster.TopicKey]history.Topic) {
	var topics []keyedTopic
	for keys := range slices.Chunk(slices.Collect(maps.Keys(all)), partLength) {
		topics = topics[:0]
		for _, key := range keys {
			topic := all[key]
			packTopic(&w.packer, &topic)
			topic.Logs = nil
			topic.Timelines = nil
			topic.Stamps = nil
			topics = append(topics, keyedTopic{Key: key, Topic: topic})
		}
		w.write(part{Topics: topics})
	}
}

func (w *partWriter) writeISRs(all map[cluster.TopicKey][][]int32) {
	for keys := range slices.Chunk(slices.Collect(maps.Keys(all)), partLength) {
		for _, key := range keys {
			isrs := all[key]
			packISRs(&w.packer, &isrs)
		}
		w.write(part{ISRTopics: keys})
	}
}

func (w *partWriter) writeGroups(all []history.Group) {
	var groups []history.Group
	var positions []history.Position
	for some := range slices.Chunk(all, partLength) {
		groups = groups[:0]
		positions = positions[:0]
		for _, group := range some {
			start := len(positions)
			positions = append(positions, group.Positions...)
			group.Positions = positions[start:]
			for i := range group.Positions {
				list(&w.packer, &group.Positions[i].Commits, packCommit)
				group.Positions[i].Commits = nil
			}
			groups = append(groups, group)
		}
		w.write(part{Groups: groups})
	}
}
