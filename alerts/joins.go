package alerts

import (
	"context"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
)

// The names under which the engine is handed the operands.
const (
	leftOperand  = "left"
	rightOperand = "right"
)

// Beyond so many series on the left, it costs more to tell their partners apart than to read them all.
const fewSeries = 5000

// canSplit reports whether an operation's vectors can be evaluated apart from it.
func canSplit(operation *parser.BinaryExpr) bool {
	isVector := func(operand parser.Expr) bool { return operand.Type() == parser.ValueTypeVector }
	return isVector(operation.LHS) && (isVector(operation.RHS) || len(selectionsIn(operation.RHS)) == 0)
}

// queryOperation evaluates the operands with every shortcut, and leaves only the operator to the engine.
func (e engine) queryOperation(
	ctx context.Context,
	data *instant,
	operation *parser.BinaryExpr,
) (promql.Vector, error) {
	left, err := e.query(ctx, data, operation.LHS)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	operands := map[string]promql.Vector{leftOperand: left}
	reduced := *operation
	reduced.LHS = &parser.VectorSelector{Name: leftOperand}

	if operation.RHS.Type() == parser.ValueTypeVector {
		right, err := e.queryPartners(ctx, data, operation, left)
		if err != nil || len(right) == 0 {
			return nil, err
		}
		if copiesLabels(operation) {
			return copyLabels(operation.VectorMatching, left, right)
		}
		operands[rightOperand] = right
		reduced.RHS = &parser.VectorSelector{Name: rightOperand}
	}
	return e.run(ctx, storageOfOperands(operands), reduced.String(), data.at)
}

// queryPartners evaluates the right operand, and may leave out series that match none on the left.
// A join with the owners would otherwise load every group for the sake of one.
func (e engine) queryPartners(
	ctx context.Context, data *instant, operation *parser.BinaryExpr, left promql.Vector,
) (promql.Vector, error) {
	partners, isSelection := asSelection(operation.RHS)
	if !isSelection || operation.Op == parser.LOR || len(left) > fewSeries {
		return e.query(ctx, data, operation.RHS)
	}
	partners.among = matchedLabels(left, operation.VectorMatching, data.target)
	return data.readAll(partners), nil
}

// labelValues is a label with the values that it may have.
type labelValues struct {
	name   string
	values map[string]bool
}

// matchedLabels returns those on which series are matched, with their values in a vector that is not empty.
// It leaves out the target's, which tell nothing apart.
func matchedLabels(vector promql.Vector, matching *parser.VectorMatching, target labels.Labels) []labelValues {
	var matched []labelValues
	vector[0].Metric.Range(func(label labels.Label) {
		isMatched := slices.Contains(matching.MatchingLabels, label.Name) == matching.On
		if !isMatched || label.Name == model.MetricNameLabel || target.Has(label.Name) {
			return
		}
		values := map[string]bool{}
		for _, sample := range vector {
			values[sample.Metric.Get(label.Name)] = true
		}
		matched = append(matched, labelValues{name: label.Name, values: values})
	})
	return matched
}

func storageOfOperands(operands map[string]promql.Vector) storage.Queryable {
	return storageOver(func(wanted selection) promql.Vector {
		return operands[wanted.requiredValue(model.MetricNameLabel)]
	})
}
