package alerts

import (
	"context"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/template"
)

// engine is Prometheus's engine, spared the work that cannot change a result.
type engine struct {
	promql *promql.Engine
}

func newEngine() engine {
	options := promql.EngineOpts{MaxSamples: 50_000_000, Timeout: time.Minute}
	return engine{promql: promql.NewEngine(options)}
}

// query takes shortcuts. The series of a selection are read directly, and `and`, `or` and `unless` are
// applied here. The engine runs the rest, without the operands that pick no series, and on only those that are picked.
func (e engine) query(ctx context.Context, data *instant, expression parser.Expr) (promql.Vector, error) {
	if whole, ok := asSelection(expression); ok {
		return data.readAll(whole), nil
	}

	switch node := expression.(type) {
	case *parser.ParenExpr:
		return e.query(ctx, data, node.Expr)
	case *parser.BinaryExpr:
		if node.Op.IsSetOperator() {
			return e.querySets(ctx, data, node)
		}
		if canSplit(node) {
			return e.queryOperation(ctx, data, node)
		}
	}

	pruned := data.prune(expression)
	if pruned == nil {
		return nil, nil
	}
	return e.run(ctx, storageOf(data, selectionsIn(pruned)), pruned.String(), data.at)
}

func (e engine) querySets(ctx context.Context, data *instant, operation *parser.BinaryExpr) (promql.Vector, error) {
	left, err := e.query(ctx, data, operation.LHS)
	if err != nil {
		return nil, err
	}
	if len(left) == 0 && operation.Op != parser.LOR {
		return nil, nil
	}

	right, err := e.queryPartners(ctx, data, operation, left)
	if err != nil {
		return nil, err
	}
	if len(right) == 0 && operation.Op != parser.LAND {
		return left, nil
	}
	return combine(operation, left, right), nil
}

// run takes no shortcut.
func (e engine) run(ctx context.Context, from storage.Queryable, text string, at time.Time) (promql.Vector, error) {
	query, err := e.promql.NewInstantQuery(ctx, from, nil, text, at)
	if err != nil {
		return nil, err
	}
	defer query.Close()

	outcome := query.Exec(ctx)
	if scalar, err := outcome.Scalar(); err == nil {
		return promql.Vector{{F: scalar.V}}, nil
	}
	return outcome.Vector()
}

// forTemplates returns what a template calls as `query` during an evaluation.
func (e engine) forTemplates(data *instant) template.QueryFunc {
	return func(ctx context.Context, text string, _ time.Time) (promql.Vector, error) {
		expression, err := parser.ParseExpr(text)
		if err != nil {
			return nil, err
		}
		return e.query(ctx, data, expression)
	}
}
