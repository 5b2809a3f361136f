package main

import (
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"example.com/kafka-lookout/internal/history"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/poll"
)

// testHaste lets the tests divide the thresholds in time, as they do the rules' durations.
func testHaste() int {
	haste, _ := strconv.Atoi(os.Getenv("KAFKA_LOOKOUT_TEST_HASTE"))
	return max(haste, 1)
}

func newClient(settings config.Cluster) (*kafka.Client, error) {
	security, err := settings.Security()
	if err != nil {
		return nil, err
	}
	return kafka.NewClient(security), nil
}

func pollOptions(settings config.Cluster, search poll.Search, haste int, logger *slog.Logger) poll.Options {
	search.Fetch = search.Fetch && bool(settings.FetchBatchHeaders)
	return poll.Options{
		Bootstrap:        settings.Brokers,
		MetadataInterval: time.Duration(settings.MetadataInterval),
		OffsetsInterval:  time.Duration(settings.OffsetsInterval),
		ConfigInterval:   time.Duration(settings.ConfigInterval),
		Settings:         history.NewSettings(time.Duration(settings.OffsetsInterval)).Hastened(haste),
		Search:           search,
		Explain:          config.Explain,
		Logger:           logger,
	}
}

func collectorOptions(settings config.Cluster) collector.Options {
	return collector.Options{
		Topics: collector.Filter{Include: settings.TopicInclude.Regexp(), Exclude: settings.TopicExclude.Regexp()},
		Groups: collector.Filter{Include: settings.GroupInclude.Regexp(), Exclude: settings.GroupExclude.Regexp()},

		PartitionMetrics:  bool(settings.PartitionMetrics),
		ReplicationChecks: bool(settings.ReplicationChecks),
	}
}

// alertLabels names the cluster as the instance. The daemon's own host name
// changes with each new container, which would make every alert a new one.
func alertLabels(settings config.Cluster) map[string]string {
	labels := map[string]string{"job": alerts.Job, "instance": slices.Min(settings.Brokers)}
	maps.Copy(labels, settings.AlertLabels)
	return labels
}
