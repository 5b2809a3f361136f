package alerts

import (
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// selection is an operand that only picks series: a selector, which may be compared with a number, as in
// `kafka_consumergroup_lag_seconds > 600`. The engine spends microseconds on each series that it loads,
// while a selection is decided in nanoseconds, before the series has labels.
type selection struct {
	matchers []*labels.Matcher
	// operator is zero for a selector alone.
	operator parser.ItemType
	number   float64
	// among narrows it further, to what could match the other operand.
	among []labelValues
}

// asSelection reports false for a node that does more than pick series.
func asSelection(node parser.Node) (selection, bool) {
	switch node := node.(type) {
	case *parser.ParenExpr:
		return asSelection(node.Expr)
	case *parser.VectorSelector:
		return selection{matchers: node.LabelMatchers}, true
	case *parser.BinaryExpr:
		selector, isSelector := node.LHS.(*parser.VectorSelector)
		number, isNumber := node.RHS.(*parser.NumberLiteral)
		isFilter := node.Op.IsComparisonOperator() && !node.ReturnBool
		if isSelector && isNumber && isFilter {
			return selection{matchers: selector.LabelMatchers, operator: node.Op, number: number.Val}, true
		}
	}
	return selection{}, false
}

// selectionsIn returns one selection for each selector of an expression, with its comparison if it has one.
// A series that none of them picks cannot affect the result.
func selectionsIn(node parser.Node) []selection {
	if whole, ok := asSelection(node); ok {
		return []selection{whole}
	}

	var selections []selection
	for child := range parser.ChildrenIter(node) {
		selections = append(selections, selectionsIn(child)...)
	}
	return selections
}

func (s selection) matchesName(metric string) bool {
	for _, matcher := range s.matchers {
		if matcher.Name == model.MetricNameLabel && !matcher.Matches(metric) {
			return false
		}
	}
	return true
}

// requiredLabels names the labels that have an equality matcher.
func (s selection) requiredLabels() []string {
	var names []string
	for _, matcher := range s.matchers {
		if matcher.Type == labels.MatchEqual {
			names = append(names, matcher.Name)
		}
	}
	return names
}

// requiredValue returns what a label must equal. It is empty if there is no such matcher.
func (s selection) requiredValue(name string) string {
	for _, matcher := range s.matchers {
		if matcher.Type == labels.MatchEqual && matcher.Name == name {
			return matcher.Value
		}
	}
	return ""
}

// picks takes a series as its value and a function that looks up its labels.
func (s selection) picks(value float64, label func(name string) string) bool {
	if !s.passes(value) {
		return false
	}
	for _, allowed := range s.among {
		if !allowed.values[label(allowed.name)] {
			return false
		}
	}
	for _, matcher := range s.matchers {
		if !matcher.Matches(label(matcher.Name)) {
			return false
		}
	}
	return true
}

func (s selection) passes(value float64) bool {
	switch s.operator {
	case parser.GTR:
		return value > s.number
	case parser.GTE:
		return value >= s.number
	case parser.LSS:
		return value < s.number
	case parser.LTE:
		return value <= s.number
	case parser.EQLC:
		return value == s.number
	case parser.NEQ:
		return value != s.number
	default:
		return true
	}
}
