package alerts

import "github.com/prometheus/prometheus/promql/parser"

// prune drops the operands that have no series now, and returns nil if the expression
// can have no result. The engine would load both sides of an `and` whose left is
// empty, as it is for nearly every rule on a healthy cluster.
func (i *instant) prune(expression parser.Expr) parser.Expr {
	switch node := expression.(type) {
	case *parser.VectorSelector:
		if !i.has(node.LabelMatchers) {
			return nil
		}
	case *parser.ParenExpr:
		if inner := i.prune(node.Expr); inner != nil {
			return &parser.ParenExpr{Expr: inner}
		}
		return nil
	case *parser.BinaryExpr:
		return i.pruneBinary(*node)
	}
	return expression
}

func (i *instant) pruneBinary(node parser.BinaryExpr) parser.Expr {
	if node.LHS = i.prune(node.LHS); node.LHS == nil && node.Op != parser.LOR {
		return nil
	}
	switch node.RHS = i.prune(node.RHS); {
	case node.LHS == nil:
		return node.RHS
	case node.RHS != nil:
		return &node
	case node.Op == parser.LOR, node.Op == parser.LUNLESS:
		return node.LHS
	}
	return nil
}
