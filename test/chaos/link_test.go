package chaos

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/wait"
)

var errNoRoute = errors.New("no route to host")

// link is one daemon's way to the rest. It is safe for concurrent use.
type link struct {
	mu    sync.Mutex
	state daemonState
	conns []net.Conn
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func newLink() *link { return &link{state: watching} }

// set drops the connections to Kafka, unless the daemon is to watch.
func (l *link) set(state daemonState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state = state
	if state == watching {
		return
	}
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.conns = nil
}

func (l *link) current() daemonState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// dialer refuses while the daemon is cut off, and hangs while it is suspended.
func (l *link) dialer(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		for l.current() == suspended && ctx.Err() == nil {
			wait.For(ctx, time.Second)
		}
		if l.current() != watching {
			return nil, errNoRoute
		}

		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.conns = append(l.conns, conn)
		return conn, nil
	}
}

type linkedTransport struct {
	link *link
	next http.RoundTripper
}

// transport reaches Alertmanager unless the daemon is suspended.
func (l *link) transport(next http.RoundTripper) http.RoundTripper {
	return linkedTransport{link: l, next: next}
}

func (t linkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.link.current() == suspended {
		return nil, errNoRoute
	}
	return t.next.RoundTrip(request)
}
