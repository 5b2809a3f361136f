package producer

import (
	"fmt"
	"regexp"
	"slices"
)

var profileToken = regexp.MustCompile(`[!&|()]|[^!&|()\s]+`)

const longestProfileExpression = 1000

// activeProfiles follows Spring: what is included, then what is active, each with its group.
// Where nothing is active, naming application-PROFILE on the command line activates it.
func activeProfiles(documents []document, chosen []string, environment func(string) (string, bool)) (profiles []string) {
	resolver := newResolver(documents, environment)
	setting := func(key string) (items []string) {
		for _, d := range documents {
			if found := d.resolvedList(key, resolver.resolveOrKeep); len(found) > 0 && d.profile == "" && len(d.conditions()) == 0 {
				items = found
			}
		}
		return items
	}
	var named []string
	for _, d := range documents {
		if d.profile != "" {
			named = append(named, d.profile)
		}
	}
	var activate func(names []string)
	activate = func(names []string) {
		for _, name := range names {
			if !slices.Contains(profiles, name) {
				profiles = append(profiles, name)
				activate(setting("spring.profiles.group." + relaxed(name)))
			}
		}
	}
	activate(setting("spring.profiles.include"))
	for _, names := range [][]string{chosen, setting("spring.profiles.active"), named} {
		if activate(names); len(names) > 0 {
			break
		}
	}
	for _, names := range [][]string{setting("spring.profiles.default"), {"default"}} {
		if len(profiles) == 0 {
			activate(names)
		}
	}
	return profiles
}

// matchProfiles evaluates an expression such as `prod & !(eu | us)`.
func matchProfiles(expression string, active []string) (bool, error) {
	m := profileMatcher{active: active, tokens: profileToken.FindAllString(expression, -1)}
	if len(m.tokens) <= longestProfileExpression {
		if holds := m.expression(); !m.malformed && len(m.tokens) == 0 {
			return holds, nil
		}
	}
	return false, fmt.Errorf("the profile expression %.80q is malformed: mixing & and | takes parentheses", expression)
}

type profileMatcher struct {
	active, tokens []string
	malformed      bool
}

func (m *profileMatcher) take(token string) bool {
	if len(m.tokens) == 0 || m.tokens[0] != token {
		return false
	}
	m.tokens = m.tokens[1:]
	return true
}

func (m *profileMatcher) expression() bool {
	holds := m.term()
	if len(m.tokens) > 0 && m.tokens[0] == "&" {
		for m.take("&") {
			holds = m.term() && holds
		}
		return holds
	}
	for m.take("|") {
		holds = m.term() || holds
	}
	return holds
}

func (m *profileMatcher) term() bool {
	switch {
	case m.take("!"):
		return !m.term()
	case m.take("("):
		holds := m.expression()
		m.malformed = !m.take(")") || m.malformed
		return holds
	case len(m.tokens) == 0 || slices.Contains([]string{"&", "|", ")"}, m.tokens[0]):
		m.malformed = true
		return false
	default:
		name := m.tokens[0]
		return m.take(name) && slices.Contains(m.active, name)
	}
}
