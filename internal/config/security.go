package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/security"
)

var securityProtocols = []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}

// Security combines the variables with the client.properties file. Variables win.
func (c Cluster) Security() (security.Settings, error) {
	file, err := readClientProperties(string(c.ClientProperties))
	if err != nil {
		return security.Settings{}, fmt.Errorf("the client properties: %w", err)
	}

	protocol := cmp.Or(strings.ToUpper(file.get("security.protocol")), "PLAINTEXT")
	if !slices.Contains(securityProtocols, protocol) {
		const rule = "security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"
		return security.Settings{}, fmt.Errorf("%s: %s", c.ClientProperties, rule)
	}

	usesSASL := c.SASL.Mechanism != "" || strings.HasPrefix(protocol, "SASL")
	if !usesSASL && c.SASL.hasCredentials() {
		return security.Settings{}, errors.New("there are SASL credentials, but LOOKOUT_SASL_MECHANISM is not set")
	}

	var settings security.Settings
	if usesSASL {
		settings.SASL = c.SASL.settings(file, c.Brokers)
		if err := checkSASL(settings.SASL); err != nil {
			return security.Settings{}, err
		}
	}
	if c.usesTLS(protocol, settings.SASL) {
		settings.TLS = c.TLS.settings(file)
	}
	return settings, checkFiles(settings)
}

// usesTLS follows LOOKOUT_TLS_ENABLED, or else whatever implies TLS.
func (c Cluster) usesTLS(protocol string, sasl *security.SASL) bool {
	hasTLSVariable := c.TLS != TLS{}
	usesIAM := sasl != nil && sasl.Mechanism == security.AWSIAM
	implied := strings.HasSuffix(protocol, "SSL") || hasTLSVariable || usesIAM
	return c.TLS.Enabled.Or(implied)
}

// checkFiles opens the stores and the password file, so that a wrong path or password stops start-up.
func checkFiles(settings security.Settings) error {
	if settings.TLS != nil {
		if _, err := settings.TLS.Config(""); err != nil {
			return err
		}
	}
	if settings.SASL != nil {
		if _, err := settings.SASL.Password.Read(); err != nil {
			return err
		}
	}
	return nil
}

// secret takes the first that is given: a _FILE variable, a plain variable, or a value from client.properties.
func secret(path Text, variable Password, property string) security.Secret {
	if path != "" {
		return security.Secret{File: string(path)}
	}
	return security.Secret{Value: cmp.Or(string(variable), property)}
}
