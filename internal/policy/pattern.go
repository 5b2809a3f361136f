package policy

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

const longestPattern = 4096

var (
	// plainNames takes a bare dot for a dot, as whoever writes orders.eu means one topic.
	plainNames = regexp.MustCompile(`^\w([\w-]|\\?\.|\|\w)*$`)
	// These find a star where a shell would have it: after a separator, or after the last letter.
	globSeparator = regexp.MustCompile(`(\w[-_]|\\\.)\*`)
	globEnd       = regexp.MustCompile(`^([\w.-]|\\\.)*[\w-]\*$`)
)

// pattern is a regular expression for a whole name, with what its text shows of the names that it matches.
type pattern struct {
	source   string
	compiled *regexp.Regexp
	// size counts the instructions of its program.
	size int
	// exactNames is set if it is one name, or a list such as a|b.
	exactNames []string
	// names holds all that it matches, if they are few.
	names []string
	// prefix begins every name that it matches. If isOpen, it matches all that begin so.
	prefix string
	isOpen bool
	// clues holds texts of which every name that it matches contains one. It may be empty.
	clues []string
}

func newPattern(source string) (pattern, error) {
	if source == "" {
		return pattern{}, errors.New("it is empty: give a name, or .* for all")
	}
	if len(source) > longestPattern {
		return pattern{}, fmt.Errorf("it is longer than %d bytes", longestPattern)
	}
	// Parse it alone first: something like `a)|(b` would escape the anchors.
	tree, err := syntax.Parse(source, syntax.Perl|syntax.DotNL)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: give a regular expression, such as orders.*|payments", err)
	}
	compiled, err := regexp.Compile(`^(?s:` + source + `)$`)
	if err != nil {
		return pattern{}, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return pattern{}, err
	}

	tree = withoutAnchors(tree)
	p := pattern{source: source, compiled: compiled, size: len(program.Inst)}
	p.names = spellOut(tree)
	p.clues = cluesIn(tree)
	p.prefix, p.isOpen = prefixOf(tree)
	if len(p.names) == 1 {
		p.exactNames = p.names
	} else if plainNames.MatchString(source) {
		p.exactNames = strings.Split(strings.ReplaceAll(source, `\`, ""), "|")
	}
	return p, nil
}

// matches spares most names the expression, as each of thousands is tried against every entry.
func (p *pattern) matches(name string) bool {
	if !strings.HasPrefix(name, p.prefix) {
		return false
	}
	if p.names != nil {
		return slices.Contains(p.names, name)
	}
	isInName := func(clue string) bool { return strings.Contains(name, clue) }
	hasClue := len(p.clues) == 0 || slices.ContainsFunc(p.clues, isInName)
	return hasClue && p.compiled.MatchString(name)
}

func (p *pattern) matchesAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !p.matches(name) })
}

// covers reports whether it surely matches all that the other does.
func (p *pattern) covers(other *pattern) bool {
	switch {
	case p.source == other.source:
		return true
	case other.names != nil:
		return p.matchesAll(other.names)
	case other.exactNames != nil:
		return p.matchesAll(other.exactNames)
	default:
		return p.isOpen && strings.HasPrefix(other.prefix, p.prefix)
	}
}

// looksLikeGlob is true of dev-*, which as a regular expression matches dev-- and not dev-orders.
func (p *pattern) looksLikeGlob() bool {
	return globSeparator.MatchString(p.source) || globEnd.MatchString(p.source)
}

func (p *pattern) globAdvice() string {
	meant := strings.TrimSuffix(p.source, "*") + ".*"
	if globSeparator.MatchString(p.source) {
		meant = globSeparator.ReplaceAllString(p.source, "$1.*")
	}
	return "has a star that repeats only one character: write " + meant
}

// refuseInternal lets a wider pattern pass, which then leaves the internal topics out.
func (p *pattern) refuseInternal(what string) error {
	names := slices.Concat(p.names, p.exactNames)
	if i := slices.IndexFunc(names, isInternal); i >= 0 {
		return fmt.Errorf("%s cannot be %s, as Kafka's clients depend on it", names[i], what)
	}
	return nil
}
