package harness

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// Forward returns an address that passes each connection on to the target of the moment, like a load balancer.
func Forward(t testing.TB, target func() string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target()); err != nil {
				_ = client.Close()
			} else {
				go pipe(server, client)
				go pipe(client, server)
			}
		}
	}()
	return listener.Addr().String()
}
