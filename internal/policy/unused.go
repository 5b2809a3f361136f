package policy

import "slices"

// UnusedEntry is one that can never take effect, as a whole or in a field.
type UnusedEntry struct {
	// Section is groups or topics.
	Section string
	Match   string
	Line    int
	// Reason ends a sentence that begins with the entry.
	Reason string
}

// Unused returns them in the order of their sections and lines. Do not change the result.
func (p *Policy) Unused() []UnusedEntry {
	if p == nil {
		return nil
	}
	return p.unused
}

func (p *Policy) findUnused() []UnusedEntry {
	var unused []UnusedEntry
	add := func(section string, e *entry, reason string) {
		if reason != "" {
			unused = append(unused, UnusedEntry{Section: section, Match: e.source, Line: e.line, Reason: reason})
		}
	}
	for i := range p.groups {
		add(groupsSection, &p.groups[i], whyUnused(p.groups, i))
	}
	for i := range p.topics {
		reason := whyUnused(p.topics, i)
		if reason == "" {
			reason = p.whyUnusedForTopics(&p.topics[i])
		}
		add(topicsSection, &p.topics[i], reason)
	}
	return unused
}

// whyUnused is empty for an entry that may take effect in all of its fields.
func whyUnused(entries []entry, index int) string {
	e := &entries[index]
	if e.looksLikeGlob() {
		return e.globAdvice()
	}
	if e.sets == 0 {
		return "sets nothing"
	}

	for i := range entries[:index] {
		earlier := &entries[i]
		if shared := earlier.sets & e.sets; shared != 0 && earlier.covers(&e.pattern) {
			return "never sets " + keyOf(shared) + ", as the earlier " + earlier.source + " does so first"
		}
	}

	asksForAlerts := e.terms.MaxLag > 0 || e.terms.MaxSilence > 0 || e.terms.Page
	if asksForAlerts && isAlways(ignoreField, entries, e) {
		return "asks for alerts, which ignore drops"
	}
	return ""
}

// keyOf names one of the fields.
func keyOf(set fields) string {
	var keys []string
	for key, field := range fieldNamed {
		if set&field != 0 {
			keys = append(keys, key)
		}
	}
	return slices.Min(keys)
}

// isAlways reports whether a switch is on for all that an entry matches. Any entry that turns it off may be an exception.
func isAlways(field fields, entries []entry, e *entry) bool {
	for i := range entries {
		other := &entries[i]
		var value Terms
		value.take(field, other.terms)
		switch {
		case other.sets&field == 0:
		case value == Terms{}:
			return false
		case other.covers(&e.pattern):
			return true
		}
	}
	return false
}

func (p *Policy) whyUnusedForTopics(e *entry) string {
	setsSilence := func(other entry) bool { return other.terms.MaxSilence > 0 }
	switch {
	case len(e.exactNames) == 1 && isInternal(e.exactNames[0]) && e.sets != ownerField:
		return "is an internal topic, which takes only an owner"
	case e.terms.Page && isAlways(expendableField, p.topics, e):
		return "asks to page, which an expendable topic never does"
	case e.terms.Page && p.defaults.MaxSilence == 0 && !slices.ContainsFunc(p.topics, setsSilence):
		return "asks to page, which needs a max_silence"
	default:
		return ""
	}
}
