package alerts

import (
	"fmt"

	"github.com/prometheus/prometheus/promql/parser"
	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/internal/textfile"
)

// The parsers of PromQL and of templates take time and memory out of proportion to a long input.
const (
	expressionBytesLimit = 64 << 10
	expressionTokenLimit = 1000
	templateBytesLimit   = 16 << 10

	fileTokenLimit = 100_000
	fileTextsLimit = 50_000
)

// outline reads a rule file's expressions and texts with their lines, which rulefmt does not tell.
type outline struct {
	Groups []groupOutline
}

type groupOutline struct {
	Labels map[string]located
	Rules  []ruleOutline
}

type ruleOutline struct {
	Expr        located
	Labels      map[string]located
	Annotations map[string]located
}

// located is a scalar of a rule file.
type located struct {
	value string
	line  int
}

// UnmarshalYAML implements yaml.Unmarshaler. It leaves a value of the wrong type for rulefmt to report.
func (l *located) UnmarshalYAML(node *yaml.Node) error {
	l.line = node.Line
	_ = node.Decode(&l.value)
	return nil
}

// checkSize refuses a file that rulefmt must not be given, as that parses every expression and template.
func (o outline) checkSize() error {
	var size fileSize
	for _, group := range o.Groups {
		for _, rule := range group.Rules {
			if err := size.addExpression(rule.Expr); err != nil {
				return err
			}
			for _, texts := range []map[string]located{group.Labels, rule.Labels, rule.Annotations} {
				if err := size.addTexts(texts); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// fileSize adds up the rules, with aliases and their group's labels written out.
type fileSize struct {
	tokens int
	texts  int
	bytes  int
}

func (s *fileSize) addExpression(expression located) error {
	tokens, err := countTokens(expression.value)
	if err != nil {
		return fmt.Errorf("line %d: %w", expression.line, err)
	}
	s.tokens += tokens
	s.bytes += len(expression.value)
	return s.check(expression.line)
}

func (s *fileSize) addTexts(texts map[string]located) error {
	for name, source := range texts {
		if len(source.value) > templateBytesLimit {
			return fmt.Errorf("line %d: %.80q is over %d KiB", source.line, name, templateBytesLimit>>10)
		}
		s.texts++
		s.bytes += len(source.value)
		if err := s.check(source.line); err != nil {
			return err
		}
	}
	return nil
}

func (s *fileSize) check(line int) error {
	if s.tokens <= fileTokenLimit && s.texts <= fileTextsLimit && s.bytes <= textfile.Limit {
		return nil
	}
	const format = "line %d: together the rules have over %d tokens of PromQL, %d labels and annotations, or %d MiB"
	return fmt.Errorf(format, line, fileTokenLimit, fileTextsLimit, textfile.Limit>>20)
}

// countTokens refuses an expression that is too long to parse. It leaves other mistakes to the parser.
func countTokens(expression string) (int, error) {
	if len(expression) > expressionBytesLimit {
		return 0, fmt.Errorf("the expression is over %d KiB", expressionBytesLimit>>10)
	}

	lexer := parser.Lex(expression)
	for tokens := range expressionTokenLimit + 1 {
		var item parser.Item
		lexer.NextItem(&item)
		if item.Typ == parser.EOF || item.Typ == parser.ERROR {
			return tokens, nil
		}
	}
	return 0, fmt.Errorf("the expression has over %d tokens", expressionTokenLimit)
}
