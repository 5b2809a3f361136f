package state

import (
	"testing"

	"example.com/kafka-lookout/internal/clustertest"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}
