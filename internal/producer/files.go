package producer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

// The group is the profile, in a name such as application-prod.yml.
var springFileName = regexp.MustCompile(`(?i)^application(?:-(.+))?\.(?:properties|ya?ml)$`)

// parseFileName reports whether a file has one of Spring's names, and the profile in that name.
func parseFileName(path string) (profile string, isSpringName bool) {
	match := springFileName.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return "", false
	}
	return match[1], true
}

// profileFiles finds application-PROFILE files beside an application file, as Spring would.
// It leaves out those that are among the paths already.
func profileFiles(paths, profiles []string) []string {
	seen := map[string]bool{}
	for _, path := range paths {
		seen[filepath.Clean(path)] = true
	}

	var found []string
	for _, path := range paths {
		for _, sibling := range possibleProfileFiles(path, profiles) {
			if !seen[sibling] && exists(sibling) {
				seen[sibling] = true
				found = append(found, sibling)
			}
		}
	}
	return found
}

func possibleProfileFiles(path string, profiles []string) []string {
	ownProfile, isSpringName := parseFileName(path)
	if !isSpringName || ownProfile != "" {
		return nil
	}

	var siblings []string
	for _, profile := range profiles {
		for _, extension := range []string{".yaml", ".yml", ".properties"} {
			siblings = append(siblings, filepath.Join(filepath.Dir(path), "application-"+profile+extension))
		}
	}
	return siblings
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readFiles returns the documents of all files, weakest first.
func readFiles(paths []string) ([]document, error) {
	var documents []document
	for _, path := range propertiesAfterYAML(paths) {
		inFile, err := readFile(path)
		if err != nil {
			return nil, err
		}
		documents = append(documents, inFile...)
	}
	return documents, nil
}

// propertiesAfterYAML orders two files of one name as Spring does: the .properties wins over the YAML.
func propertiesAfterYAML(paths []string) []string {
	ordered := slices.Clone(paths)
	for i, path := range paths {
		twin := strings.TrimSuffix(path, filepath.Ext(path)) + ".properties"
		if earlier := slices.Index(ordered[:i], twin); earlier >= 0 {
			ordered[earlier] = path
			ordered[i] = twin
		}
	}
	return ordered
}

func readFile(path string) ([]document, error) {
	parts, err := parseFile(path)
	if err != nil {
		return nil, err
	}

	profile, isSpringName := parseFileName(path)
	spring := isSpringName || isYAML(path) || hasSpringKey(parts)

	var documents []document
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}

		d := document{spring: spring, profile: profile}
		for _, e := range part {
			d.entries = append(d.entries, entry{Entry: e, path: path})
		}
		d.values = valuesByKey(d.entries)
		documents = append(documents, d)
	}
	return documents, nil
}

func parseFile(path string) ([][]textfile.Entry, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if bytes.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not a text file, or is UTF-16 without a byte order mark", path)
	}

	parse := textfile.ParseProperties
	if isYAML(path) {
		parse = textfile.FlattenYAML
	}
	parts, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parts, nil
}

func isYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yml" || extension == ".yaml"
}

func hasSpringKey(parts [][]textfile.Entry) bool {
	return slices.ContainsFunc(slices.Concat(parts...), func(e textfile.Entry) bool {
		return strings.HasPrefix(relaxed(e.Key), "spring.")
	})
}
