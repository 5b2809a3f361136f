package alerts

import (
	"slices"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// combine applies `and`, `or` or `unless`. It may change both vectors.
func combine(operation *parser.BinaryExpr, left, right promql.Vector) promql.Vector {
	signature := signatureFor(operation.VectorMatching)

	if operation.Op == parser.LOR {
		inLeft := memberOf(left, signature)
		return append(left, slices.DeleteFunc(right, inLeft)...)
	}

	inRight := memberOf(right, signature)
	if operation.Op == parser.LUNLESS {
		return slices.DeleteFunc(left, inRight)
	}
	return slices.DeleteFunc(left, func(sample promql.Sample) bool { return !inRight(sample) })
}

// signatureFor returns a function that hashes the labels on which series are matched.
func signatureFor(matching *parser.VectorMatching) func(promql.Sample) uint64 {
	names := slices.Sorted(slices.Values(matching.MatchingLabels))
	buffer := make([]byte, 0, 1024)

	return func(sample promql.Sample) uint64 {
		if matching.On {
			hash, _ := sample.Metric.HashForLabels(buffer, names...)
			return hash
		}
		hash, _ := sample.Metric.HashWithoutLabels(buffer, names...)
		return hash
	}
}

// memberOf returns a function that reports whether a sample matches any in the vector.
func memberOf(vector promql.Vector, signature func(promql.Sample) uint64) func(promql.Sample) bool {
	present := make(map[uint64]bool, len(vector))
	for _, sample := range vector {
		present[signature(sample)] = true
	}
	return func(sample promql.Sample) bool { return present[signature(sample)] }
}
