package state

import (
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
)

const (
	memoryFile = "memory"
	// gob holds a whole value in memory, so long lists go in parts.
	partLength = 500
)

// Adding a field needs no new version. Renaming one, or changing its type or meaning, does.
var memoryFormat = Format{Kind: "memory", Version: 1, MaxSize: 2 << 30}

// saved is the content of a memory file.
type saved struct {
	At     time.Time
	Memory history.Memory
	Alerts alerts.Saved
	Held   []collector.SavedMetric
}

// head is the first value in the file.
type head struct {
	SavedAt history.Time
	// Memory lacks its groups.
	Memory      history.Memory
	EvaluatedAt int64
}

// part is each later value. It continues the lists.
type part struct {
	Groups []history.Group
	Alerts []alerts.SavedAlert
	Held   []collector.SavedMetric
	// Last marks the end.
	Last bool
}

// heldSeries visits them, so that they need not all be in memory.
type heldSeries func(visit func(collector.SavedMetric))

func writeSaved(directory string, at time.Time, memory history.Memory, raised alerts.Saved, held heldSeries) error {
	return memoryFormat.Write(filepath.Join(directory, memoryFile), func(content io.Writer) error {
		encoder := gob.NewEncoder(content)
		first := head{SavedAt: history.TimeOf(at), Memory: memory, EvaluatedAt: raised.At}
		first.Memory.Consumption.Groups = nil
		err := encoder.Encode(&first)
		write := func(p part) { err = cmp.Or(err, encoder.Encode(&p)) }

		for groups := range slices.Chunk(memory.Consumption.Groups, partLength) {
			write(part{Groups: groups})
		}
		for some := range slices.Chunk(raised.Alerts, partLength) {
			write(part{Alerts: some})
		}
		held(func(metric collector.SavedMetric) { write(part{Held: []collector.SavedMetric{metric}}) })
		write(part{Last: true})
		return err
	})
}

func readSaved(directory, clusterID string) (*saved, error) {
	var found *saved
	err := memoryFormat.Read(filepath.Join(directory, memoryFile), func(content io.Reader, _ int) (err error) {
		found, err = decodeSaved(gob.NewDecoder(content))
		if err == nil && found.Memory.ClusterID != clusterID {
			return errors.New("it is of another cluster")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func decodeSaved(decoder *gob.Decoder) (*saved, error) {
	var first head
	if err := decoder.Decode(&first); err != nil {
		return nil, err
	}
	found := &saved{At: time.UnixMilli(int64(first.SavedAt)), Memory: first.Memory}
	found.Alerts.At = first.EvaluatedAt

	for {
		var next part
		if err := decoder.Decode(&next); err != nil {
			return nil, err
		}
		found.Memory.Consumption.Groups = append(found.Memory.Consumption.Groups, next.Groups...)
		found.Alerts.Alerts = append(found.Alerts.Alerts, next.Alerts...)
		found.Held = append(found.Held, next.Held...)
		if next.Last {
			return found, nil
		}
	}
}
