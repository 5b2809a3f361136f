//go:build e2e

package test

import (
	"flag"
	"strings"
	"testing"

	"example.com/kafka-lookout/test/harness"
)

var older = flag.String("older", "2.8.2", "the older Kafka releases to test as well, comma-separated")

func oldReleases() []harness.Release {
	var releases []harness.Release
	for release := range strings.SplitSeq(*older, ",") {
		releases = append(releases, harness.Release(release))
	}
	return releases
}

func TestRealScenarios(t *testing.T) {
	releases := append([]harness.Release{harness.Latest}, oldReleases()...)
	for _, release := range releases {
		t.Run(string(release), func(t *testing.T) {
			playScenarios(t, harness.StartKafka(t, harness.KafkaOptions{Release: release}))
		})
	}
}

// playScenarios shares one cluster, which is slow to boot. A failure may leave it in any state, so it ends the run.
func playScenarios(t *testing.T, stage harness.Stage) {
	s := newScene(t, stage)
	for _, scenario := range scenarios {
		passed := t.Run(scenario.name, func(t *testing.T) { scenario.run(t, s) })
		if !passed {
			return
		}
	}
}
