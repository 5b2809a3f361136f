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

// query takes three shortcuts. Operands that pick no series are dropped. If a selection is all that
// remains, its series are the result. Otherwise the engine runs, on only the series that some operand picks.
func (e engine) query(ctx context.Context, data *instant, expression parser.Expr) (promql.Vector, error) {
	pruned := data.prune(expression)
	if pruned == nil {
		return nil, nil
	}

	useful := selectionsIn(pruned)
	if whole, ok := asSelection(pruned); ok {
		return data.read(whole, useful), nil
	}
	return e.run(ctx, storageOf(data, useful), pruned.String(), data.at)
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

// forTemplates returns what a template calls as `query`.
func (e engine) forTemplates(data *instant) template.QueryFunc {
	return func(ctx context.Context, text string, _ time.Time) (promql.Vector, error) {
		expression, err := parser.ParseExpr(text)
		if err != nil {
			return nil, err
		}
		return e.query(ctx, data, expression)
	}
}
