package alerts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	texttemplate "text/template"
	"time"

	"github.com/prometheus/common/helpers/templates"
	"github.com/prometheus/prometheus/template"
)

// commonFunctions are those of Prometheus's functions that the rules about groups call, besides `query`.
var commonFunctions = texttemplate.FuncMap{
	"humanizeDuration":   templates.HumanizeDuration,
	"humanizePercentage": func(ratio float64) string { return fmt.Sprintf("%.4g%%", 100*ratio) },
	"sortByLabel":        sortByLabel,
}

// queriedSeries is one series that `query` returns to a template.
type queriedSeries struct {
	Labels map[string]string
	Value  float64
}

// queryFunction defines `query`, which depends on when a template is run.
func queryFunction(ctx context.Context, query template.QueryFunc, at time.Time) texttemplate.FuncMap {
	run := func(text string) ([]*queriedSeries, error) {
		vector, err := query(ctx, text, at)
		if err != nil {
			return nil, err
		}

		found := make([]*queriedSeries, len(vector))
		for i, sample := range vector {
			found[i] = &queriedSeries{Labels: sample.Metric.Map(), Value: sample.F}
		}
		return found, nil
	}
	return texttemplate.FuncMap{"query": run}
}

func sortByLabel(name string, series []*queriedSeries) []*queriedSeries {
	slices.SortStableFunc(series, func(a, b *queriedSeries) int { return cmp.Compare(a.Labels[name], b.Labels[name]) })
	return series
}
