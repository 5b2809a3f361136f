package alerts

import (
	"fmt"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// copiesLabels is true of `* group_left`, with which alerts get their owners. It takes the engine five times as long.
func copiesLabels(operation *parser.BinaryExpr) bool {
	return operation.Op == parser.MUL && operation.VectorMatching.Card == parser.CardManyToOne
}

// copyLabels applies that operator. It may change the left vector.
func copyLabels(matching *parser.VectorMatching, left, right promql.Vector) (promql.Vector, error) {
	signature := signatureFor(matching)
	partners := make(map[uint64]*promql.Sample, len(right))
	for i := range right {
		key := signature(right[i])
		if twin := partners[key]; twin != nil {
			return nil, fmt.Errorf("many-to-many matching: both %s and %s would match", twin.Metric, right[i].Metric)
		}
		partners[key] = &right[i]
	}

	joined := left[:0]
	builder := labels.NewBuilder(labels.EmptyLabels())
	for _, sample := range left {
		partner := partners[signature(sample)]
		if partner == nil {
			continue
		}
		builder.Reset(sample.Metric)
		builder.Del(model.MetricNameLabel)
		for _, name := range matching.Include {
			builder.Set(name, partner.Metric.Get(name))
		}
		sample.Metric = builder.Labels()
		sample.F *= partner.F
		joined = append(joined, sample)
	}
	return joined, nil
}
