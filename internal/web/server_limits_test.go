package web

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pipeListener hands a server connections that obey a bubble's clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	conn, open := <-l
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestClientsThatNeverFinishARequestAreDropped(t *testing.T) {
	unfinished := []string{
		"GET /-/healthy HTTP/1.1\r\nHost: a\r\n",
		"GET /-/healthy HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\n\r\nx",
		"POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\n\r\nx",
		"GET /missing HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nx",
	}
	synctest.Test(t, func(t *testing.T) {
		listener := make(pipeListener)
		server := NewServer(nil, "v1")
		go func() { _ = server.Serve(listener) }()
		defer server.Close()

		var clients []net.Conn
		for i := range 100 {
			client, served := net.Pipe()
			listener <- served
			_, err := io.WriteString(client, unfinished[i%len(unfinished)])
			require.NoError(t, err)
			require.NoError(t, client.SetReadDeadline(time.Now().Add(requestTimeout+time.Second)))
			clients = append(clients, client)
		}

		for _, client := range clients {
			_, err := io.ReadAll(client)
			assert.NoError(t, err, "the server hangs up")
		}
	})
}
