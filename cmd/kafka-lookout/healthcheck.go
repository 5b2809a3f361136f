package main

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
)

const healthCheckTimeout = 3 * time.Second

// newHealthCheckCommand serves the container image, which has no curl.
func newHealthCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "healthcheck",
		Short:  "Exit 0 if the daemon on this host answers",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   runHealthCheck,
	}
}

func runHealthCheck(cmd *cobra.Command, _ []string) error {
	settings, err := config.Load(config.Defaults())
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(string(settings.ListenAddress))
	address := net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)

	ctx, cancel := context.WithTimeout(cmd.Context(), healthCheckTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/-/healthy", nil)
	if err != nil {
		return err
	}

	// Any answer shows life, also the refusal of a port that wants TLS or a password.
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
