package alerts

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// lookups answers the queries of texts that are read after an evaluation. Each of thousands of alerts
// may ask for its own group's series, so those are found in an index. It is safe for concurrent use.
type lookups struct {
	engine engine
	data   *instant

	mu      sync.Mutex
	indexes map[indexName]index
}

// indexName tells which series an index holds, and by which labels.
type indexName struct {
	metric     string
	labelNames string
}

// index holds the series of one metric by the joined values of some labels.
type index map[string]promql.Vector

func newLookups(engine engine, data *instant) *lookups {
	return &lookups{engine: engine, data: data, indexes: map[indexName]index{}}
}

// query is what a template calls as `query`.
func (l *lookups) query(ctx context.Context, text string, _ time.Time) (promql.Vector, error) {
	expression, err := parser.ParseExpr(text)
	if err != nil {
		return nil, err
	}

	wanted, isSelection := asSelection(expression)
	if !isSelection || wanted.requiredValue(model.MetricNameLabel) == "" {
		return l.engine.query(ctx, l.data, expression)
	}
	return l.find(wanted), nil
}

// find takes a selection that names its metric.
func (l *lookups) find(wanted selection) promql.Vector {
	labelNames := wanted.requiredLabels()
	series := l.indexOf(wanted.requiredValue(model.MetricNameLabel), labelNames)

	var found promql.Vector
	for _, sample := range series[indexKey(labelNames, wanted.requiredValue)] {
		if wanted.picks(sample.F, sample.Metric.Get) {
			found = append(found, sample)
		}
	}
	return found
}

// indexOf builds an index when it is first asked for.
func (l *lookups) indexOf(metric string, labelNames []string) index {
	l.mu.Lock()
	defer l.mu.Unlock()

	name := indexName{metric: metric, labelNames: strings.Join(labelNames, ",")}
	if built, ok := l.indexes[name]; ok {
		return built
	}

	isMetric := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, metric)
	built := index{}
	for _, sample := range l.data.readAll(selection{matchers: []*labels.Matcher{isMetric}}) {
		key := indexKey(labelNames, sample.Metric.Get)
		built[key] = append(built[key], sample)
	}
	l.indexes[name] = built
	return built
}

// indexKey need not be unique, as find tests each series again.
func indexKey(labelNames []string, label func(name string) string) string {
	values := make([]string, len(labelNames))
	for i, name := range labelNames {
		values[i] = label(name)
	}
	return strings.Join(values, ",")
}
