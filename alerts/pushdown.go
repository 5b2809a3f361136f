package alerts

import (
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// valueFilter is a matcher that holds a selector's comparison, such as `> 600`.
// The engine spends microseconds on each series, and almost all fail the comparison.
// So our storage drops those first, and the engine compares again what is left.
const valueFilter = "__value_filter__"

// pushDown copies a comparison with a number into the selector that it filters.
func pushDown(comparison *parser.BinaryExpr) {
	selector, isSelector := comparison.LHS.(*parser.VectorSelector)
	limit, isNumber := comparison.RHS.(*parser.NumberLiteral)
	if isSelector && isNumber && comparison.Op.IsComparisonOperator() && !comparison.ReturnBool {
		filter := comparison.Op.String() + " " + strconv.FormatFloat(limit.Val, 'g', -1, 64)
		selector.LabelMatchers = append(selector.LabelMatchers, labels.MustNewMatcher(labels.MatchNotEqual, valueFilter, filter))
	}
}

// passes returns the test that pushDown left among the matchers, if any. As a
// matcher it is harmless: no series has that label.
func passes(matchers []*labels.Matcher) func(float64) bool {
	for _, matcher := range matchers {
		if operator, number, _ := strings.Cut(matcher.Value, " "); matcher.Name == valueFilter {
			limit, _ := strconv.ParseFloat(number, 64)
			switch operator {
			case ">":
				return func(value float64) bool { return value > limit }
			case ">=":
				return func(value float64) bool { return value >= limit }
			case "==":
				return func(value float64) bool { return value == limit }
			}
		}
	}
	return func(float64) bool { return true }
}

// triggers returns selectors of which one must have a series for the expression to
// have a result, or nil if that cannot be told. The engine would load both sides of
// an `and` whose left is empty, as it is for nearly every rule on a healthy cluster.
func triggers(expression parser.Expr) [][]*labels.Matcher {
	switch node := expression.(type) {
	case *parser.VectorSelector:
		return [][]*labels.Matcher{node.LabelMatchers}
	case *parser.ParenExpr:
		return triggers(node.Expr)
	case *parser.BinaryExpr:
		left, right := triggers(node.LHS), triggers(node.RHS)
		switch {
		case node.LHS.Type() == parser.ValueTypeScalar:
			return right
		case node.Op != parser.LOR:
			return left
		case left != nil && right != nil:
			return append(left, right...)
		}
	}
	return nil
}
