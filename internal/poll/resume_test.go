package poll

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestBrokersFromASavedMemoryAreAskedOnlyIfTheBootstrapListFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		restored := state{memory: stateOf(k.cluster).memory}
		s := &metadataSource{kafka: k, bootstrap: []string{"kafka-3:9092"}}
		assert.Equal(t, "kafka-3:9092", readMetadata(t, s, restored).From)

		k.fail("Ping", 3, errHang)
		assert.Equal(t, "kafka-1:9092", readMetadata(t, s, restored).From)
	})
}
