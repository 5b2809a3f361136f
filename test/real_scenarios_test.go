//go:build e2e

package test

import (
	"flag"
	"strings"
	"testing"

	"example.com/kafka-lookout/test/harness"
)

var older = flag.String("older", "2.8.2", "the older Kafka releases to test as well, comma-separated")

func oldReleases() (releases []harness.Release) {
	for release := range strings.SplitSeq(*older, ",") {
		releases = append(releases, harness.Release(release))
	}
	return releases
}

func TestRealScenarios(t *testing.T) {
	for _, release := range append([]harness.Release{harness.Latest}, oldReleases()...) {
		t.Run(string(release), func(t *testing.T) { playScenarios(t, harness.StartKafka(t, harness.KafkaOptions{Release: release})) })
	}
}
