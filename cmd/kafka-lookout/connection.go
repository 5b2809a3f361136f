package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/poll"
)

// connection is one command's contact with one cluster. Close it when done.
type connection struct {
	process  config.Process
	settings config.Cluster
	client   *kafka.Client
	poller   *poll.Poller
	// policy is nil for a command that needs none.
	policy *policy.Policy
}

// connect reads the environment, and lets the flags win.
func (f *clientFlags) connect(search poll.Search) (*connection, error) {
	all, err := config.Load(config.Defaults())
	if err != nil {
		return nil, err
	}
	settings, err := f.chooseCluster(all)
	if err != nil {
		return nil, err
	}

	if f.properties != "" {
		settings.ClientProperties = config.Text(f.properties)
	}
	if f.bootstrap != "" {
		if err := settings.Brokers.Set(f.bootstrap); err != nil {
			return nil, fmt.Errorf("--bootstrap-server: %w", err)
		}
	}
	if err := settings.Validate(); err != nil {
		return nil, fmt.Errorf("%w, or use --bootstrap-server", err)
	}

	client, err := newClient(settings)
	if err != nil {
		return nil, err
	}
	options := pollOptions(settings, search, testHaste(), slog.New(slog.DiscardHandler))
	// A command does not watch for long enough to tell a stall from a consumer that commits seldom.
	options.Settings.Stall = math.MaxInt64
	// It reads again instead, if a group seems to be behind.
	options.Settings.Recovery = 0
	poller := poll.New(client, options)
	return &connection{process: all.Process, settings: settings, client: client, poller: poller}, nil
}

// connectionFlags returns those that another command needs to reach the same cluster.
func (f *clientFlags) connectionFlags() []string {
	var flags []string
	add := func(name, value string) {
		if value != "" {
			flags = append(flags, name, value)
		}
	}
	add("--bootstrap-server", f.bootstrap)
	add("--command-config", f.properties)
	add("--cluster", f.cluster)
	return flags
}

func (f *clientFlags) chooseCluster(all config.Config) (config.Cluster, error) {
	if f.cluster == "" && len(all.Clusters) == 1 {
		return all.Clusters[0], nil
	}
	for _, cluster := range all.Clusters {
		if cluster.Name == f.cluster {
			return cluster, nil
		}
	}
	return config.Cluster{}, fmt.Errorf("--cluster must be one of LOOKOUT_CLUSTERS, which has %q", all.Process.Clusters)
}

// read polls the metadata and the named sources, or all of them, once.
func (c *connection) read(ctx context.Context, sources ...string) *model.Model {
	return model.New(c.poller.Once(ctx, sources...).Under(policy.Version{Policy: c.policy}))
}

// readTopics is for a command that has nothing to say of a cluster that it cannot reach.
func (c *connection) readTopics(ctx context.Context) (*model.Model, error) {
	m := c.read(ctx, poll.SourceBrokers, poll.SourceConfigs)
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	if !m.Connected() {
		return nil, errors.New(m.Doubts()[0])
	}
	return m, nil
}

func (c *connection) Close() { c.poller.Close() }

var errInterrupted = errors.New("interrupted")
