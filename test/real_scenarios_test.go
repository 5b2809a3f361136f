//go:build e2e

package test

import (
	"testing"

	"example.com/kafka-lookout/test/harness"
)

func TestRealScenarios(t *testing.T) {
	playScenarios(t, harness.StartKafka(t, harness.KafkaOptions{}))
}
