package config

import (
	"fmt"
	"net/http"
	"path/filepath"

	promconfig "github.com/prometheus/common/config"

	"example.com/kafka-lookout/internal/textfile"
)

// AlertmanagerClient returns the HTTP client that AlertmanagerConfigFile describes.
func (p Process) AlertmanagerClient() (*http.Client, error) {
	client, err := newAlertmanagerClient(string(p.AlertmanagerConfigFile))
	if err != nil {
		return nil, fmt.Errorf("%s_ALERTMANAGER_CONFIG_FILE: %w", prefix, textfile.WithoutValues(err))
	}
	return client, nil
}

func newAlertmanagerClient(path string) (*http.Client, error) {
	const name = "alertmanager"
	if path == "" {
		return promconfig.NewClientFromConfig(promconfig.DefaultHTTPClientConfig, name)
	}

	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	settings, err := promconfig.LoadHTTPConfig(string(text))
	if err != nil {
		return nil, err
	}

	// Paths in the file are relative to it, as in Prometheus.
	settings.SetDirectory(filepath.Dir(path))
	return promconfig.NewClientFromConfig(*settings, name)
}
