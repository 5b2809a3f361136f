package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

var (
	jaasHeader = regexp.MustCompile(`^[\w.$]+\s+(?i:required|requisite|sufficient|optional)\b`)
	jaasOption = regexp.MustCompile(`^\s*([\w.$-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
	// Kafka's config providers run Java code, which we cannot.
	providerReference = regexp.MustCompile(`\$\{(\w+):[^}]*}`)
)

// clientProperties is the file that Kafka's tools take as --command-config. Keys are in lower case.
type clientProperties struct {
	values, jaas, extensions map[string]string
	usesIAM                  bool
}

func (p clientProperties) get(key string) string { return p.values[key] }

func readClientProperties(path string) (clientProperties, error) {
	p := clientProperties{values: map[string]string{}, jaas: map[string]string{}, extensions: map[string]string{}}
	if path == "" {
		return p, nil
	}
	text, err := textfile.Read(path)
	if err == nil {
		err = p.parse(text)
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p *clientProperties) parse(text []byte) error {
	documents, err := textfile.ParseProperties(text)
	if err != nil {
		return err
	}
	lines := map[string]int{}
	for _, entry := range slices.Concat(documents...) {
		key := strings.ToLower(entry.Key)
		p.values[key], lines[key] = strings.TrimSpace(entry.Value), entry.Line
	}
	for key, value := range p.values {
		if match := providerReference.FindStringSubmatch(value); match != nil && slices.Contains(splitList(p.get("config.providers")), match[1]) {
			return fmt.Errorf("line %d uses a config provider, which is not supported: give that value in a LOOKOUT_ variable", lines[key])
		}
	}
	p.usesIAM = strings.Contains(p.get("sasl.login.callback.handler.class"), "msk.auth.iam")
	if login := p.get("sasl.jaas.config"); login != "" && !p.parseJAAS(login) {
		return fmt.Errorf(`line %d: sasl.jaas.config should read: Module required name="value" ...;`, lines["sasl.jaas.config"])
	}
	return nil
}

func (p *clientProperties) parseJAAS(login string) bool {
	header := jaasHeader.FindString(login)
	rest := login[len(header):]
	for option := jaasOption.FindStringSubmatch(rest); option != nil; option = jaasOption.FindStringSubmatch(rest) {
		value := jaasEscape.ReplaceAllString(option[2]+option[3], "$1") + option[4]
		if name, isExtension := strings.CutPrefix(option[1], "extension_"); isExtension {
			p.extensions[name] = value
		}
		p.jaas[strings.ToLower(option[1])], rest = value, rest[len(option[0]):]
	}
	return header != "" && strings.Trim(rest, "; \t") == ""
}
