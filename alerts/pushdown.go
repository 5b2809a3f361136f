package alerts

import (
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// valueFilter is a matcher that holds a selector's comparison, such as `> 600`. The
// engine spends microseconds on each series, so our storage does the comparing.
const valueFilter = "__value_filter__"

// pushDown moves each comparison with a number into the selector that it filters.
func pushDown(expression parser.Expr) parser.Expr {
	switch node := expression.(type) {
	case *parser.ParenExpr:
		node.Expr = pushDown(node.Expr)
	case *parser.AggregateExpr:
		node.Expr = pushDown(node.Expr)
	case *parser.BinaryExpr:
		selector, isSelector := node.LHS.(*parser.VectorSelector)
		limit, isNumber := node.RHS.(*parser.NumberLiteral)
		if isSelector && isNumber && !node.ReturnBool && comparison(node.Op.String(), limit.Val) != nil {
			filter := node.Op.String() + " " + strconv.FormatFloat(limit.Val, 'g', -1, 64)
			selector.LabelMatchers = append(selector.LabelMatchers, labels.MustNewMatcher(labels.MatchNotEqual, valueFilter, filter))
			return selector
		}
		node.LHS, node.RHS = pushDown(node.LHS), pushDown(node.RHS)
	}
	return expression
}

// passes returns the test that pushDown left among the matchers, if any. As a
// matcher it is harmless: no series has that label.
func passes(matchers []*labels.Matcher) func(float64) bool {
	for _, matcher := range matchers {
		if operator, number, _ := strings.Cut(matcher.Value, " "); matcher.Name == valueFilter {
			limit, _ := strconv.ParseFloat(number, 64)
			if test := comparison(operator, limit); test != nil {
				return test
			}
		}
	}
	return func(float64) bool { return true }
}

// comparison returns nil for an operator that is left to the engine.
func comparison(operator string, limit float64) func(float64) bool {
	switch operator {
	case ">":
		return func(value float64) bool { return value > limit }
	case ">=":
		return func(value float64) bool { return value >= limit }
	case "==":
		return func(value float64) bool { return value == limit }
	}
	return nil
}
