package producer

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

var springFileName = regexp.MustCompile(`(?i)^application(?:-(.+))?\.(?:properties|ya?ml)$`)

// document is a file, or a part of one between separators.
type document struct {
	entries []entry
	spring  bool
	// profile comes from the name of its file.
	profile string
}

// list returns the items of a key that is written with commas, or as a YAML list.
func (d document) list(key string) []string {
	return d.resolvedList(key, func(text string) string { return text })
}

func (d document) resolvedList(key string, resolve func(string) string) (items []string) {
	for _, e := range d.entries {
		if name, _, _ := strings.Cut(relaxed(e.Key), "["); name == key {
			for item := range strings.SplitSeq(resolve(e.Value), ",") {
				if item = strings.TrimSpace(item); item != "" {
					items = append(items, item)
				}
			}
		}
	}
	return items
}

// conditions returns the profile expressions of which one must hold.
func (d document) conditions() []string {
	return slices.Concat(d.list("spring.config.activate.onprofile"), d.list("spring.profiles"))
}

// activeDocuments returns the documents that apply, weakest first.
func (a *Application) activeDocuments(paths, profiles []string, environment func(string) (string, bool)) ([]document, error) {
	documents, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	profiles = activeProfiles(documents, profiles, environment)
	siblings, err := readFiles(profileFiles(paths, profiles))
	if err != nil {
		return nil, err
	}
	documents = append(documents, siblings...)
	slices.SortStableFunc(documents, func(x, y document) int {
		return cmp.Compare(slices.Index(profiles, x.profile), slices.Index(profiles, y.profile))
	})

	var active []document
	var named []string
	for _, d := range documents {
		applies := len(d.conditions()) == 0
		for _, condition := range d.conditions() {
			holds, err := matchProfiles(condition, profiles)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", d.entries[0].origin(), err)
			}
			applies, named = applies || holds, append(named, profileToken.FindAllString(condition, -1)...)
		}
		named = append(named, d.profile)
		switch {
		case len(d.list("spring.config.activate.oncloudplatform")) > 0:
			a.find(Note, "not-read", "The document at %s depends on the cloud platform, and is left out.", d.entries[0].origin())
		case applies && (d.profile == "" || slices.Contains(profiles, d.profile)):
			active = append(active, d)
		default:
			a.find(Note, "not-read", "The document at %s is for other profiles than %s, and is left out. --profile selects it.", d.entries[0].origin(), strings.Join(profiles, ", "))
		}
	}
	for _, profile := range profiles {
		if strings.Contains(profile, "${") {
			a.find(Unknown, "unresolved", "The active profiles hold a placeholder. Name them with --profile.")
		} else if profile != "default" && !slices.Contains(named, profile) {
			a.find(Note, "not-read", "No file or document is for profile %q.", profile)
		}
	}
	return active, nil
}

// profileFiles finds application-PROFILE files beside an application file, as Spring would.
func profileFiles(paths, profiles []string) (found []string) {
	for _, path := range paths {
		if match := springFileName.FindStringSubmatch(filepath.Base(path)); match == nil || match[1] != "" {
			continue
		}
		for _, profile := range profiles {
			for _, extension := range []string{".yaml", ".yml", ".properties"} {
				sibling := filepath.Join(filepath.Dir(path), "application-"+profile+extension)
				given := slices.ContainsFunc(slices.Concat(paths, found), func(other string) bool { return filepath.Clean(other) == sibling })
				if _, err := os.Stat(sibling); err == nil && !given {
					found = append(found, sibling)
				}
			}
		}
	}
	return found
}

func readFiles(paths []string) (documents []document, err error) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		// Of two files with one name, Spring lets the .properties win over the YAML.
		twin := slices.Index(paths[:i], strings.TrimSuffix(path, filepath.Ext(path))+".properties")
		if twin >= 0 {
			paths[twin], paths[i] = path, paths[twin]
		}
	}
	for _, path := range paths {
		inFile, err := readFile(path)
		if err != nil {
			return nil, err
		}
		documents = append(documents, inFile...)
	}
	return documents, nil
}

func readFile(path string) (documents []document, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not a text file, or is UTF-16 without a byte order mark", path)
	}
	var file document
	parse := textfile.ParseProperties
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yml" || extension == ".yaml" {
		parse, file.spring = textfile.FlattenYAML, true
	}
	parts, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if match := springFileName.FindStringSubmatch(filepath.Base(path)); match != nil {
		file.spring, file.profile = true, match[1]
	}
	file.spring = file.spring || slices.ContainsFunc(slices.Concat(parts...), func(e textfile.Entry) bool { return strings.HasPrefix(relaxed(e.Key), "spring.") })
	for _, part := range parts {
		d := file
		for _, e := range part {
			d.entries = append(d.entries, entry{e, path})
		}
		if len(part) > 0 {
			documents = append(documents, d)
		}
	}
	return documents, nil
}
