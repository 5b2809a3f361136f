package simulator

import (
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestAClusterInMemoryAnswersInVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := start(t, Options{Brokers: 1, InMemory: true, Latency: time.Hour})
		conn, err := c.Dial(t.Context(), "tcp", c.Addresses()[0])
		require.NoError(t, err)

		asked := time.Now()
		_, err = conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, &kmsg.ApiVersionsRequest{}, 1))
		require.NoError(t, err)
		_, err = readFrame(conn)
		require.NoError(t, err)
		assert.Equal(t, time.Hour, time.Since(asked))
	})
}

func TestDialIsRefusedWhereNoBrokerListens(t *testing.T) {
	c := start(t, Options{Brokers: 2, InMemory: true})
	before := c.Addresses()
	c.Kill(1)
	require.NoError(t, c.Move(2))

	for _, address := range before {
		_, err := c.Dial(t.Context(), "tcp", address)
		require.ErrorIs(t, err, syscall.ECONNREFUSED)
	}
	_, err := c.Dial(t.Context(), "tcp", c.Addresses()[1])
	require.NoError(t, err)
}
