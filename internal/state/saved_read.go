package state

import (
	"encoding/gob"
	"errors"
	"io"
	"path/filepath"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

func readSaved(directory, clusterID string) (*saved, error) {
	found := &saved{}
	err := memoryFormat.Read(filepath.Join(directory, memoryFile), func(content io.Reader, _ int) error {
		if err := found.decode(gob.NewDecoder(content)); err != nil {
			return err
		}
		if found.Memory.ClusterID != clusterID {
			return errors.New("it is of another cluster")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (s *saved) decode(decoder *gob.Decoder) error {
	var first head
	if err := decoder.Decode(&first); err != nil {
		return err
	}
	s.At = time.UnixMilli(int64(first.SavedAt))
	s.Alerts.At = first.EvaluatedAt
	s.Memory = first.Memory
	s.Memory.Consumption.Topics = map[cluster.TopicKey]history.Topic{}
	s.Memory.Replication.ISRs = map[cluster.TopicKey][][]int32{}

	for {
		var next part
		if err := decoder.Decode(&next); err != nil {
			return err
		}
		if err := s.add(next); err != nil || next.Last {
			return err
		}
	}
}

func (s *saved) add(next part) error {
	consumption := &s.Memory.Consumption
	p := &packer{data: next.Packed, reading: true}
	for _, keyed := range next.Topics {
		packTopic(p, &keyed.Topic)
		consumption.Topics[keyed.Key] = keyed.Topic
	}
	for _, key := range next.ISRTopics {
		var isrs [][]int32
		packISRs(p, &isrs)
		s.Memory.Replication.ISRs[key] = isrs
	}
	for _, group := range next.Groups {
		for i := range group.Positions {
			list(p, &group.Positions[i].Commits, packCommit)
		}
	}

	consumption.Groups = append(consumption.Groups, next.Groups...)
	s.Alerts.Alerts = append(s.Alerts.Alerts, next.Alerts...)
	s.Held = append(s.Held, next.Held...)
	return p.finish()
}
