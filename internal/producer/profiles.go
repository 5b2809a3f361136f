package producer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const defaultProfile = "default"

// Each profile is looked for in every document, and its files on disk.
const profileLimit = 100

// activeProfiles follows Spring: what is included, then what is active, each with its group.
// Where nothing is active, naming application-PROFILE on the command line activates it.
func activeProfiles(documents []document, chosen []string, environment Environment) ([]string, error) {
	a := activation{documents: documents, resolver: newResolver(documents, environment)}
	a.activate(a.setting("spring.profiles.include"))

	if len(chosen) == 0 {
		chosen = a.setting("spring.profiles.active")
	}
	if len(chosen) == 0 {
		chosen = profilesInFileNames(documents)
	}
	a.activate(chosen)

	if len(a.profiles) == 0 {
		a.activate(a.setting("spring.profiles.default"))
	}
	if len(a.profiles) == 0 {
		a.activate([]string{defaultProfile})
	}

	if len(a.profiles) > profileLimit {
		return nil, fmt.Errorf("with their groups, over %d profiles are active", profileLimit)
	}
	return a.profiles, nil
}

func profilesInFileNames(documents []document) []string {
	var profiles []string
	for _, d := range documents {
		if d.profile != "" {
			profiles = append(profiles, d.profile)
		}
	}
	return profiles
}

// activation collects the active profiles, in order.
type activation struct {
	documents []document
	resolver  resolver
	profiles  []string
}

// activate adds each profile, followed by the members of its group. It stops once there are too many.
func (a *activation) activate(profiles []string) {
	for _, profile := range profiles {
		if len(a.profiles) > profileLimit {
			return
		}
		if slices.Contains(a.profiles, profile) {
			continue
		}
		a.profiles = append(a.profiles, profile)
		a.activate(a.setting("spring.profiles.group." + relaxed(profile)))
	}
}

// setting returns the list under a key, from the last unconditional document that has one.
func (a *activation) setting(key string) []string {
	for _, d := range slices.Backward(a.documents) {
		var resolved []string
		for _, value := range d.values[key] {
			resolved = append(resolved, a.resolver.resolveOrKeep(value))
		}

		items := splitAtCommas(resolved)
		if len(items) > 0 && d.isUnconditional() {
			return items
		}
	}
	return nil
}

// selectDocuments returns the documents that apply, weakest first, and reports those that do not.
func (a *Application) selectDocuments(documents []document, profiles []string) ([]document, error) {
	// A profile's file wins over a general one, and a later profile over an earlier one.
	documents = slices.Clone(documents)
	slices.SortStableFunc(documents, func(x, y document) int {
		return cmp.Compare(slices.Index(profiles, x.profile), slices.Index(profiles, y.profile))
	})

	names := fmt.Sprintf("%.200s", strings.Join(profiles, ", "))
	var active []document
	for _, d := range documents {
		applies, err := d.appliesTo(profiles)
		if err != nil {
			return nil, err
		}

		switch {
		case len(d.list("spring.config.activate.oncloudplatform")) > 0:
			a.add(Note, "not-read", "The document at %s depends on the cloud platform, and is left out.", d.origin())
		case !applies:
			const format = "The document at %s is for other profiles than %s, and is left out. --profile selects it."
			a.add(Note, "not-read", format, d.origin(), names)
		default:
			active = append(active, d)
		}
	}
	return active, nil
}

// reportUnusedProfiles reports each active profile that can select nothing.
func (a *Application) reportUnusedProfiles(documents []document, profiles []string) {
	mentioned := mentionedProfiles(documents)
	for _, profile := range profiles {
		switch {
		case hasPlaceholder(profile):
			a.add(Unknown, "unresolved", "The active profiles hold a placeholder. Name them with --profile.")
		case !mentioned[profile] && profile != defaultProfile:
			a.add(Note, "not-read", "No file or document is for profile %q.", profile)
		}
	}
}
