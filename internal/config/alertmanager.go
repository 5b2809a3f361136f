package config

import (
	"fmt"
	"net/http"
	"path/filepath"

	promconfig "github.com/prometheus/common/config"

	"example.com/kafka-lookout/internal/textfile"
)

// AlertmanagerClient returns the HTTP client that AlertmanagerConfigFile describes.
func (p Process) AlertmanagerClient() (client *http.Client, err error) {
	settings := &promconfig.DefaultHTTPClientConfig
	if p.AlertmanagerConfigFile != "" {
		var text []byte
		if text, err = textfile.Read(p.AlertmanagerConfigFile); err == nil {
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
		return nil, fmt.Errorf("%s_ALERTMANAGER_CONFIG_FILE: %w", prefix, textfile.WithoutValues(err))
	}
	return client, nil
}
