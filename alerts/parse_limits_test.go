package alerts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func nestedRule(depth int) string {
	return "{alert: A, expr: '" + strings.Repeat("(", depth) + "heat" + strings.Repeat(")", depth) + "'}"
}

func mappingOf(keys int) string {
	var pairs []string
	for i := range keys {
		pairs = append(pairs, fmt.Sprintf("k%d: v", i))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func TestARuleFileThatIsTooCostlyToParseIsRefused(t *testing.T) {
	skipIfShort(t)
	const plainRule = "{alert: A, expr: heat}"
	repeat := func(rule string, count int) []string { return slices.Repeat([]string{rule}, count) }
	withAliases := func(rule string, count int) []byte {
		return ruleFile(append([]string{"&a " + rule}, repeat("*a", count)...)...)
	}
	annotated := func(source string) string { return "{alert: A, expr: heat, annotations: {a: '" + source + "'}}" }

	cases := []struct {
		file []byte
		want string
	}{
		{file: ruleFile(nestedRule(1_000_000)), want: "line 4: the expression is over 64 KiB"},
		{file: ruleFile(plainRule, nestedRule(30_000)), want: "line 5: the expression has over 1000 tokens"},
		{file: ruleFile("{alert: A, expr: a" + strings.Repeat("+a", 30_000) + "}"), want: "over 1000 tokens"},
		{file: withAliases(nestedRule(400), 5000), want: "together the rules have over 100000 tokens"},
		{file: ruleFile(annotated(strings.Repeat("{{if 1}}", 400_000))), want: `line 4: "a" is over 16 KiB`},
		{file: withAliases(annotated(strings.Repeat("{{1}}", 3000)), 100_000), want: "this is over 16 MiB"},
		{file: ruleFile(mappingOf(100_000)), want: "line 4: this mapping has over 1000 keys"},
		{file: ruleFile("{" + strings.Repeat("a: 1, ", 1000) + "}"), want: `line 4: the key "a" is already on line 4`},
		{
			file: append(ruleFile(repeat(plainRule, 20_000)...), "    labels: "+mappingOf(1000)...),
			want: "50000 labels and annotations",
		},
	}
	for _, c := range cases {
		_, err := Parse(c.file)
		assert.ErrorContains(t, err, c.want)
	}

	assert.Len(t, mustParse(t, withAliases(nestedRule(499), 2)).rules, 3)
}

func TestALargeOrdinaryRuleFileIsRead(t *testing.T) {
	const format = `{alert: A%[1]d, expr: 'heat{room="%[1]d"} > 30 unless damp == 0', for: 5m, ` +
		`labels: {severity: warning}, annotations: {summary: 'Room {{ $labels.room }} is at {{ $value }}'}}`
	var rules []string
	for i := range 2000 {
		rules = append(rules, fmt.Sprintf(format, i))
	}
	assert.Len(t, mustParse(t, ruleFile(rules...)).rules, len(rules))
}
