package alerts

import (
	"context"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// storageOf returns what the engine reads: the series of an instant that at least one of useful picks.
func storageOf(data *instant, useful []selection) storage.Queryable {
	return storageOver(func(wanted selection) promql.Vector { return data.read(wanted, useful) })
}

func storageOver(read func(wanted selection) promql.Vector) storage.Queryable {
	return storage.QueryableFunc(func(int64, int64) (storage.Querier, error) {
		return querier{Querier: storage.NoopQuerier(), read: read}, nil
	})
}

type querier struct {
	// The engine calls only Select and Close.
	storage.Querier
	read func(wanted selection) promql.Vector
}

func (q querier) Select(
	_ context.Context, _ bool, _ *storage.SelectHints, matchers ...*labels.Matcher,
) storage.SeriesSet {
	return &seriesSet{remaining: q.read(selection{matchers: matchers})}
}

// seriesSet shows each sample of a vector as a series with one point.
type seriesSet struct {
	current   promql.Sample
	remaining promql.Vector
}

func (s *seriesSet) Next() bool {
	if len(s.remaining) == 0 {
		return false
	}
	s.current = s.remaining[0]
	s.remaining = s.remaining[1:]
	return true
}

func (s *seriesSet) At() storage.Series {
	point := promql.FPoint{T: s.current.T, F: s.current.F}
	return promql.NewStorageSeries(promql.Series{Metric: s.current.Metric, Floats: []promql.FPoint{point}})
}

func (s *seriesSet) Err() error { return nil }

func (s *seriesSet) Warnings() annotations.Annotations { return nil }
