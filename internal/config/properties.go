package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/textfile"
)

var (
	// The login module and its flag, such as `org.example.LoginModule required`.
	jaasHeader = regexp.MustCompile(`^[\w.$]+\s+(?i:required|requisite|sufficient|optional)\b`)
	// One name=value. The groups are the name, and the value in double quotes, in single quotes, or bare.
	jaasOption = regexp.MustCompile(`^\s*([\w.$-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
	// A value from a config provider, such as ${file:/path:key}. The group is the provider.
	providerReference = regexp.MustCompile(`\$\{(\w+):[^}]*}`)
)

// clientProperties is the file that Kafka's tools take as --command-config. The zero value is an empty file.
type clientProperties struct {
	// entries and jaas, the options in sasl.jaas.config, have their keys in lower case.
	entries map[string]textfile.Entry
	jaas    map[string]string
	// extensions are the SASL extensions among those options. Their names keep their case.
	extensions map[string]string
}

func readClientProperties(path string) (clientProperties, error) {
	if path == "" {
		return clientProperties{}, nil
	}

	text, err := textfile.Read(path)
	if err != nil {
		return clientProperties{}, fmt.Errorf("%s: %w", path, err)
	}
	file, err := parseClientProperties(text)
	if err != nil {
		return clientProperties{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func parseClientProperties(text []byte) (clientProperties, error) {
	documents, err := textfile.ParseProperties(text)
	if err != nil {
		return clientProperties{}, err
	}

	file := clientProperties{
		entries:    map[string]textfile.Entry{},
		jaas:       map[string]string{},
		extensions: map[string]string{},
	}
	for _, entry := range slices.Concat(documents...) {
		file.entries[strings.ToLower(entry.Key)] = entry
	}

	if err := file.refuseProviders(); err != nil {
		return clientProperties{}, err
	}
	if err := file.parseJAAS(); err != nil {
		return clientProperties{}, err
	}
	return file, nil
}

// refuseProviders fails if a value comes from a config provider. Those are Java code, which we cannot run.
func (p clientProperties) refuseProviders() error {
	providers := splitList(p.get("config.providers"))
	for _, entry := range p.entries {
		match := providerReference.FindStringSubmatch(entry.Value)
		if match != nil && slices.Contains(providers, match[1]) {
			const advice = "give that value in a LOOKOUT_ variable"
			return fmt.Errorf("line %d uses a config provider, which is not supported: %s", entry.Line, advice)
		}
	}
	return nil
}

// parseJAAS fills jaas and extensions from sasl.jaas.config.
func (p *clientProperties) parseJAAS() error {
	const key = "sasl.jaas.config"
	login := p.get(key)
	if login == "" {
		return nil
	}

	header := jaasHeader.FindString(login)
	rest := login[len(header):]
	for {
		option := jaasOption.FindStringSubmatch(rest)
		if option == nil {
			break
		}
		rest = rest[len(option[0]):]

		name := option[1]
		quoted := cmp.Or(option[2], option[3])
		value := cmp.Or(jaasEscape.ReplaceAllString(quoted, "$1"), option[4])
		p.jaas[strings.ToLower(name)] = value
		if extension, found := strings.CutPrefix(name, "extension_"); found {
			p.extensions[extension] = value
		}
	}

	if header == "" || strings.Trim(rest, "; \t") != "" {
		return fmt.Errorf(`line %d: %s should read: Module required name="value" ...;`, p.entries[key].Line, key)
	}
	return nil
}

func (p clientProperties) get(key string) string {
	return strings.TrimSpace(p.entries[key].Value)
}

// username looks under each name that a login module has for it.
func (p clientProperties) username() string {
	return cmp.Or(
		p.get("sasl.oauthbearer.client.credentials.client.id"),
		p.jaas["username"],
		p.jaas["clientid"],
		p.jaas["oauth.client.id"],
		p.jaas["principal"],
	)
}

// password looks under each name that a login module has for it.
func (p clientProperties) password() string {
	return cmp.Or(
		p.get("sasl.oauthbearer.client.credentials.client.secret"),
		p.jaas["password"],
		p.jaas["clientsecret"],
		p.jaas["oauth.client.secret"],
	)
}

// usesIAM reports whether AWS's handler for MSK makes the OAUTHBEARER tokens.
func (p clientProperties) usesIAM() bool {
	return strings.Contains(p.get("sasl.login.callback.handler.class"), "msk.auth.iam")
}

// verifiesHostname follows the Java client, where an empty algorithm turns the check off.
func (p clientProperties) verifiesHostname() bool {
	const key = "ssl.endpoint.identification.algorithm"
	_, written := p.entries[key]
	return !written || p.get(key) != ""
}
