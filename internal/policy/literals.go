package policy

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// An expression that matches more texts than this is not spelt out.
const mostSpellings = 64

// withoutAnchors drops a leading ^ and a trailing $, which mean nothing for a whole name.
func withoutAnchors(tree *syntax.Regexp) *syntax.Regexp {
	if tree.Op != syntax.OpConcat {
		return tree
	}
	parts := tree.Sub
	if parts[0].Op == syntax.OpBeginText {
		parts = parts[1:]
	}
	if last := len(parts) - 1; parts[last].Op == syntax.OpEndText {
		parts = parts[:last]
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: parts}
}

// spellOut returns every text that an expression matches, or nil if they are many.
func spellOut(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpLiteral:
		if !isPlainLiteral(tree) {
			return nil
		}
		return []string{string(tree.Rune)}
	case syntax.OpCharClass:
		return spellOutClass(tree.Rune)
	case syntax.OpCapture:
		return spellOut(tree.Sub[0])
	case syntax.OpAlternate:
		return unionOf(tree.Sub, spellOut)
	case syntax.OpConcat:
		return spellOutInOrder(tree.Sub)
	default:
		return nil
	}
}

// isPlainLiteral is false for the replacement character, which also matches any byte that is not UTF-8.
func isPlainLiteral(tree *syntax.Regexp) bool {
	isText := !strings.ContainsRune(string(tree.Rune), utf8.RuneError)
	return tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 && isText
}

func spellOutClass(ranges []rune) []string {
	var texts []string
	for pair := range slices.Chunk(ranges, 2) {
		if pair[1] >= utf8.RuneSelf || len(texts)+int(pair[1]-pair[0]) >= mostSpellings {
			return nil
		}
		for character := pair[0]; character <= pair[1]; character++ {
			texts = append(texts, string(character))
		}
	}
	return texts
}

func spellOutInOrder(parts []*syntax.Regexp) []string {
	texts := []string{""}
	for _, part := range parts {
		endings := spellOut(part)
		if endings == nil || len(texts)*len(endings) > mostSpellings {
			return nil
		}
		var longer []string
		for _, text := range texts {
			for _, ending := range endings {
				longer = append(longer, text+ending)
			}
		}
		texts = longer
	}
	return texts
}

// unionOf is nil if that of any branch is.
func unionOf(branches []*syntax.Regexp, textsOf func(*syntax.Regexp) []string) []string {
	var all []string
	for _, branch := range branches {
		texts := textsOf(branch)
		if texts == nil || len(all)+len(texts) > mostSpellings {
			return nil
		}
		all = append(all, texts...)
	}
	return all
}

// cluesIn returns texts of which every match contains one, as long as can be found, or nil.
func cluesIn(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return cluesIn(tree.Sub[0])
	case syntax.OpAlternate:
		return unionOf(tree.Sub, cluesIn)
	case syntax.OpConcat:
		var best []string
		for _, part := range tree.Sub {
			if clues := cluesIn(part); shortest(clues) > shortest(best) {
				best = clues
			}
		}
		return best
	default:
		return spellOut(tree)
	}
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

// prefixOf returns what every match begins with, and whether only .* follows it.
func prefixOf(tree *syntax.Regexp) (prefix string, isOpen bool) {
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	if len(parts) > 0 && isPlainLiteral(parts[0]) {
		prefix = string(parts[0].Rune)
		parts = parts[1:]
	}
	isOpen = len(parts) == 1 && parts[0].Op == syntax.OpStar && parts[0].Sub[0].Op == syntax.OpAnyChar
	return prefix, isOpen
}
