package alerts

import "github.com/prometheus/prometheus/promql/parser"

// prune drops the operands that pick no series at this instant, and returns nil if the expression
// can have no result. The engine would load both sides of an operator even if one is empty, as it is
// for nearly every rule on a healthy cluster.
func (i *instant) prune(expression parser.Expr) parser.Expr {
	if operand, ok := asSelection(expression); ok {
		if !i.has(operand) {
			return nil
		}
		return expression
	}

	switch node := expression.(type) {
	case *parser.ParenExpr:
		inner := i.prune(node.Expr)
		if inner == nil {
			return nil
		}
		return &parser.ParenExpr{Expr: inner}
	case *parser.BinaryExpr:
		return i.pruneBinary(node)
	default:
		return expression
	}
}

func (i *instant) pruneBinary(node *parser.BinaryExpr) parser.Expr {
	left := i.prune(node.LHS)
	if left == nil {
		if node.Op == parser.LOR {
			return i.prune(node.RHS)
		}
		return nil
	}

	right := i.prune(node.RHS)
	if right == nil {
		if node.Op == parser.LOR || node.Op == parser.LUNLESS {
			return left
		}
		return nil
	}

	// The rule keeps its whole expression for the next evaluation.
	pruned := *node
	pruned.LHS = left
	pruned.RHS = right
	return &pruned
}
