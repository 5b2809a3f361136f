package producer

import (
	"fmt"
	"regexp"
	"slices"
)

// A token is an operator, a parenthesis or the name of a profile.
var profileToken = regexp.MustCompile(`[!&|()]|[^!&|()\s]+`)

// The matcher is recursive, so the length of an expression is limited.
const tokenLimit = 1000

// tokenize stops once there are too many tokens.
func tokenize(expression string) []string {
	return profileToken.FindAllString(expression, tokenLimit+1)
}

// matchProfiles evaluates an expression such as `prod & !(eu | us)`.
func matchProfiles(expression string, active []string) (bool, error) {
	tokens := tokenize(expression)
	if len(tokens) > tokenLimit {
		return false, malformedExpression(expression)
	}

	m := profileMatcher{active: active, tokens: tokens}
	holds := m.expression()
	if m.malformed || len(m.tokens) > 0 {
		return false, malformedExpression(expression)
	}
	return holds, nil
}

func malformedExpression(expression string) error {
	return fmt.Errorf("the profile expression %.80q is malformed: mixing & and | takes parentheses", expression)
}

// profileMatcher evaluates tokens as it consumes them, by this grammar:
//
//	expression = term {"&" term} | term {"|" term}
//	term       = "!" term | "(" expression ")" | name
type profileMatcher struct {
	active    []string
	tokens    []string
	malformed bool
}

// peek returns the next token, which is empty at the end.
func (m *profileMatcher) peek() string {
	if len(m.tokens) == 0 {
		return ""
	}
	return m.tokens[0]
}

// take consumes the next token, and returns it.
func (m *profileMatcher) take() string {
	token := m.peek()
	if token != "" {
		m.tokens = m.tokens[1:]
	}
	return token
}

func (m *profileMatcher) expression() bool {
	terms := []bool{m.term()}

	operator := m.peek()
	if operator != "&" && operator != "|" {
		return terms[0]
	}
	for m.peek() == operator {
		m.take()
		terms = append(terms, m.term())
	}

	if operator == "&" {
		return !slices.Contains(terms, false)
	}
	return slices.Contains(terms, true)
}

func (m *profileMatcher) term() bool {
	token := m.take()

	switch token {
	case "!":
		return !m.term()
	case "(":
		holds := m.expression()
		closing := m.take()
		if closing != ")" {
			m.malformed = true
		}
		return holds
	case "", "&", "|", ")":
		m.malformed = true
		return false
	default:
		return slices.Contains(m.active, token)
	}
}
