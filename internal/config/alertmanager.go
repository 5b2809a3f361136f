package config

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"

	promconfig "github.com/prometheus/common/config"
)

// YAML errors quote the value that they could not use, which may be a secret.
var quotedValue = regexp.MustCompile("`[^`]*`")

// WithoutValues returns a YAML error without the values that it quotes.
func WithoutValues(err error) error {
	return errors.New(quotedValue.ReplaceAllString(err.Error(), "value"))
}

// AlertmanagerClient returns the HTTP client that AlertmanagerConfigFile describes.
func (p Process) AlertmanagerClient() (client *http.Client, err error) {
	settings := &promconfig.DefaultHTTPClientConfig
	if p.AlertmanagerConfigFile != "" {
		var text []byte
		if text, err = ReadText(p.AlertmanagerConfigFile); err == nil {
			settings, err = promconfig.LoadHTTPConfig(string(text))
		}
		if err == nil {
			settings.SetDirectory(filepath.Dir(p.AlertmanagerConfigFile))
		}
	}
	if err == nil {
		client, err = promconfig.NewClientFromConfig(*settings, "alertmanager")
	}
	if err != nil {
		return nil, fmt.Errorf("%s_ALERTMANAGER_CONFIG_FILE: %w", prefix, WithoutValues(err))
	}
	return client, nil
}
