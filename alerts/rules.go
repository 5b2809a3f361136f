package alerts

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"
	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/collector"
)

const defaultInterval = 15 * time.Second

var promqlParser = parser.NewParser(parser.Options{})

// Rules is a rule file that the daemon can evaluate.
type Rules struct {
	// Interval is the shortest among the file's groups.
	Interval time.Duration
	rules    []*rule
}

type rule struct {
	rulefmt.Rule
	expression parser.Expr
	limit      int
	// metrics names what the expression reads.
	metrics []string
	// queries is set if an annotation reads other metrics, so it must be expanded along with the rule.
	queries bool
}

// Parse reads a Prometheus rule file. The daemon keeps no samples, so it
// refuses whatever looks back in time.
func Parse(content []byte) (*Rules, error) {
	file, errs := rulefmt.Parse(content, false, model.UTF8Validation, promqlParser, slog.New(slog.DiscardHandler))
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	// rulefmt keeps positions to itself.
	var positions struct {
		Groups []struct{ Rules []struct{ Expr yaml.Node } }
	}
	if err := yaml.Unmarshal(content, &positions); err != nil {
		return nil, err
	}

	parsed := &Rules{}
	for g, group := range file.Groups {
		if interval := cmp.Or(time.Duration(group.Interval), defaultInterval); g == 0 || interval < parsed.Interval {
			parsed.Interval = interval
		}
		for r, definition := range group.Rules {
			expression, metrics, err := prepare(definition.Expr)
			if group.QueryOffset != nil && *group.QueryOffset != 0 {
				err = errLooksBack("the group's query_offset")
			}
			if err != nil {
				return nil, fmt.Errorf("line %d: rule %q: %w", positions.Groups[g].Rules[r].Expr.Line, definition.Alert+definition.Record, err)
			}
			merged := map[string]string{}
			maps.Copy(merged, group.Labels)
			maps.Copy(merged, definition.Labels)
			definition.Labels = merged
			queries := slices.ContainsFunc(slices.Collect(maps.Values(definition.Annotations)), callsQuery.MatchString)
			parsed.rules = append(parsed.rules, &rule{definition, expression, group.Limit, metrics, queries})
		}
	}
	if len(parsed.rules) == 0 {
		return nil, errors.New("there are no rules in it: `kafka-lookout rules` prints a file to start from")
	}
	return parsed, nil
}

// prepare checks an expression, and returns it as it is to be evaluated, with the metrics that it reads.
func prepare(expression string) (prepared parser.Expr, metrics []string, err error) {
	root, err := promqlParser.ParseExpr(expression)
	if err != nil {
		return nil, nil, err
	}
	parser.Inspect(root, func(node parser.Node, _ []parser.Node) error {
		switch node := node.(type) {
		case *parser.MatrixSelector:
			err = errLooksBack("a range")
		case *parser.SubqueryExpr:
			err = errLooksBack("a subquery")
		case *parser.VectorSelector:
			metrics = append(metrics, node.Name)
			if node.OriginalOffset != 0 || node.OriginalOffsetExpr != nil || node.Timestamp != nil {
				err = errLooksBack("an offset or @")
			}
		}
		return err
	})
	return pushDown(root), metrics, err
}

func errLooksBack(what string) error {
	return fmt.Errorf("%s needs past samples, which the daemon does not keep: give this rule to Prometheus", what)
}

// All yields the rules in the file's order.
func (r *Rules) All(yield func(rulefmt.Rule) bool) {
	for _, rule := range r.rules {
		if !yield(rule.Rule) {
			return
		}
	}
}

// ForOnePoll returns the rules that need no history.
func (r *Rules) ForOnePoll() *Rules {
	return &Rules{r.Interval, slices.DeleteFunc(slices.Clone(r.rules), func(rule *rule) bool { return slices.ContainsFunc(rule.metrics, r.needsHistory) })}
}

// NeedingHistory names the alerts that a single poll cannot decide.
func (r *Rules) NeedingHistory() []string {
	names, decidable := []string{}, r.ForOnePoll().rules
	for _, candidate := range r.rules {
		if name := candidate.Alert; name != "" && !slices.Contains(names, name) && !slices.ContainsFunc(decidable, func(d *rule) bool { return d.Alert == name }) {
			names = append(names, name)
		}
	}
	return names
}

// What is neither in the catalog nor recorded comes from a running daemon, such as the probe's results.
func (r *Rules) needsHistory(name string) bool {
	metric, ok := collector.Lookup(name)
	recorded := slices.ContainsFunc(r.rules, func(rule *rule) bool { return rule.Record == name })
	return metric.Has(collector.History) || !ok && !recorded && name != upMetric
}
