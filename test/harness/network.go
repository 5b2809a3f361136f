package harness

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	lowestPort = 20000
	portCount  = 10000
)

var (
	// A random start keeps two test binaries apart.
	firstPort  = rand.IntN(portCount)
	portsTaken atomic.Int32
)

// FreeAddress returns an address below the ephemeral ports, where no outgoing
// connection can take it while its server restarts.
func FreeAddress() string {
	for {
		taken := int(portsTaken.Add(1))
		address := fmt.Sprintf("127.0.0.1:%d", lowestPort+(firstPort+taken)%portCount)
		listener, err := net.Listen("tcp", address)
		if err == nil {
			_ = listener.Close()
			return address
		}
	}
}

// Get returns the body of a page, or an error unless its status is 200.
func Get(url string) (string, error) {
	client := &http.Client{Timeout: Patience}
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

func awaitHTTP(t testing.TB, server *Process, url string) {
	t.Helper()
	Retry(t, func() error {
		require.False(t, server.Exited(), "it ended: %s", server.Output())
		_, err := Get(url)
		return err
	})
}

// Forward returns an address that passes each connection on to the target of the moment, like a load balancer.
func Forward(t testing.TB, target func() string) string {
	t.Helper()
	return ForwardBy(t, func() (net.Conn, error) { return net.Dial("tcp", target()) })
}

// ForwardBy returns an address that joins each connection to a new one from dial.
func ForwardBy(t testing.TB, dial func() (net.Conn, error)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			forwardTo(dial, client)
		}
	}()
	return listener.Addr().String()
}

func forwardTo(dial func() (net.Conn, error), client net.Conn) {
	server, err := dial()
	if err != nil {
		_ = client.Close()
		return
	}
	go pipe(server, client)
	go pipe(client, server)
}

func pipe(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}
