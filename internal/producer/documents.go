package producer

import (
	"fmt"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

// entry is a key with its file.
type entry struct {
	textfile.Entry
	path string
}

func (e entry) origin() string {
	return fmt.Sprintf("%s:%d", e.path, e.Line)
}

// document is a file, or a part of one between separators. It has at least one entry.
type document struct {
	entries []entry
	// values holds what is written for each relaxed key: one value, or one for each item of a YAML list.
	values map[string][]string
	// spring is set if Spring reads it, and not if the client does.
	spring bool
	// profile comes from the name of its file.
	profile string
}

func (d document) origin() string {
	return d.entries[0].origin()
}

func valuesByKey(entries []entry) map[string][]string {
	values := map[string][]string{}
	for _, e := range entries {
		withoutIndex, _, _ := strings.Cut(relaxed(e.Key), "[")
		values[withoutIndex] = append(values[withoutIndex], e.Value)
	}
	return values
}

// list returns the items of a key that is written with commas, or as a YAML list.
func (d document) list(key string) []string {
	return splitAtCommas(d.values[key])
}

func splitAtCommas(values []string) []string {
	var items []string
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// conditions returns the profile expressions of which one must hold.
func (d document) conditions() []string {
	return slices.Concat(d.list("spring.config.activate.onprofile"), d.list("spring.profiles"))
}

// isUnconditional reports whether the document is for every profile.
func (d document) isUnconditional() bool {
	return d.profile == "" && len(d.conditions()) == 0
}

// appliesTo reports whether both its file's name and its conditions fit the active profiles.
func (d document) appliesTo(profiles []string) (bool, error) {
	conditions := d.conditions()
	applies := len(conditions) == 0

	// Every condition is evaluated, so that a malformed one is always reported.
	for _, condition := range conditions {
		holds, err := matchProfiles(condition, profiles)
		if err != nil {
			return false, fmt.Errorf("%s: %w", d.origin(), err)
		}
		if holds {
			applies = true
		}
	}

	if d.profile != "" && !slices.Contains(profiles, d.profile) {
		return false, nil
	}
	return applies, nil
}

// mentionedProfiles returns the names in the documents' file names and conditions.
func mentionedProfiles(documents []document) map[string]bool {
	mentioned := map[string]bool{}
	for _, d := range documents {
		mentioned[d.profile] = true
		for _, condition := range d.conditions() {
			for _, token := range tokenize(condition) {
				mentioned[token] = true
			}
		}
	}
	return mentioned
}
