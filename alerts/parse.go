package alerts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"

	"example.com/kafka-lookout/internal/textfile"
)

const defaultInterval = 15 * time.Second

// Parse reads a Prometheus rule file. The daemon keeps no samples, so it
// refuses whatever looks back in time.
func Parse(content []byte) (*Rules, error) {
	var where outline
	if err := textfile.DecodeYAML(content, &where); err != nil {
		return nil, err
	}
	if err := where.checkSize(); err != nil {
		return nil, err
	}
	file, errs := rulefmt.Parse(content, false, model.UTF8Validation)
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}

	var rules []*rule
	var intervals []time.Duration
	for g, group := range file.Groups {
		intervals = append(intervals, cmp.Or(time.Duration(group.Interval), defaultInterval))
		for r, definition := range group.Rules {
			parsed, err := parseRule(group, definition)
			if err != nil {
				line := where.Groups[g].Rules[r].Expr.line
				return nil, fmt.Errorf("line %d: rule %q: %w", line, nameOf(definition), err)
			}
			rules = append(rules, parsed)
		}
	}

	if len(rules) == 0 {
		return nil, errors.New("there are no rules in it: `kafka-lookout rules` prints a file to start from")
	}
	return &Rules{Interval: slices.Min(intervals), rules: rules}, nil
}

func parseRule(group rulefmt.RuleGroup, definition rulefmt.Rule) (*rule, error) {
	if group.QueryOffset != nil && *group.QueryOffset != 0 {
		return nil, errLooksBack("the group's query_offset")
	}
	expression, err := parser.ParseExpr(definition.Expr)
	if err != nil {
		return nil, err
	}
	if err := refuseLookingBack(expression); err != nil {
		return nil, err
	}

	allLabels := map[string]string{}
	maps.Copy(allLabels, group.Labels)
	maps.Copy(allLabels, definition.Labels)
	definition.Labels = allLabels

	return &rule{
		Rule:                 definition,
		expression:           expression,
		labels:               parseTexts(definition.Labels),
		annotations:          parseTexts(definition.Annotations),
		limit:                group.Limit,
		metrics:              metricsIn(expression),
		annotationsQuery:     anyMatches(definition.Annotations, callsQuery),
		annotationsReadClock: anyMatches(definition.Annotations, callsNow),
	}, nil
}

func refuseLookingBack(node parser.Node) error {
	switch node := node.(type) {
	case *parser.MatrixSelector:
		return errLooksBack("a range")
	case *parser.SubqueryExpr:
		return errLooksBack("a subquery")
	case *parser.VectorSelector:
		if node.OriginalOffset != 0 || node.OriginalOffsetExpr != nil || node.Timestamp != nil {
			return errLooksBack("an offset or @")
		}
	}

	for child := range parser.ChildrenIter(node) {
		if err := refuseLookingBack(child); err != nil {
			return err
		}
	}
	return nil
}

func errLooksBack(what string) error {
	return fmt.Errorf("%s needs past samples, which the daemon does not keep: give this rule to Prometheus", what)
}

func metricsIn(node parser.Node) []string {
	if selector, ok := node.(*parser.VectorSelector); ok {
		return []string{selector.Name}
	}

	var names []string
	for child := range parser.ChildrenIter(node) {
		names = append(names, metricsIn(child)...)
	}
	return names
}

func anyMatches(texts map[string]string, pattern *regexp.Regexp) bool {
	for _, text := range texts {
		if pattern.MatchString(text) {
			return true
		}
	}
	return false
}
