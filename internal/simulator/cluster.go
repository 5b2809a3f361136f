// Package simulator is a Kafka cluster in one process. It speaks the wire
// protocol and models what a monitor sees: leaders, ISRs, min ISR, offsets and
// coordinators. Of records it keeps only what their batch headers say.
package simulator

import (
	"crypto/rand"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Options shapes a cluster.
type Options struct {
	// Brokers are numbered from 1, and take the racks in turn.
	Brokers int
	Racks   []string
	// SessionTimeout is how long a lost broker goes on looking alive.
	SessionTimeout time.Duration
	// Latency delays every reply.
	Latency time.Duration
	// InMemory opens no ports, so that the cluster can run in testing/synctest. Clients connect with Cluster.Dial.
	InMemory bool
	// Versions overrides the oldest and newest version of an API. A negative newest version removes the API.
	Versions map[kmsg.Key][2]int16
}

// Exchange is a request with the reply that is about to be sent.
type Exchange struct {
	Broker  int32
	Request kmsg.Request
	// Reply may be edited. Setting it to nil leaves the request unanswered.
	Reply kmsg.Response
	// Mangle, if set, edits the encoded reply, length prefix included.
	Mangle func(frame []byte) []byte
}

// Cluster is a running simulation. It is safe for concurrent use.
type Cluster struct {
	options  Options
	id       string
	versions map[kmsg.Key]versionRange
	serving  sync.WaitGroup

	// mu guards the fields below, and all that they point to.
	mu             sync.Mutex
	closed         bool
	brokers        map[int32]*broker
	topics         map[string]*topic
	groups         map[string]*group
	controllerDown bool
	// lastMetadataOffset is as far as any broker has been seen to get.
	lastMetadataOffset int64
	readDenied         bool
	denials            int
	remoteReads        int
	requests           map[kmsg.Key]int
	intercept          func(*Exchange)
}

// Start listens on free loopback ports, or in memory.
func Start(options Options) (*Cluster, error) {
	c := &Cluster{
		options:  options,
		id:       rand.Text(),
		versions: supportedVersions(options.Versions),
		brokers:  map[int32]*broker{},
		topics:   map[string]*topic{},
		groups:   map[string]*group{},
		requests: map[kmsg.Key]int{},
	}

	for i := range options.Brokers {
		b := &broker{id: int32(i + 1), conns: map[net.Conn]bool{}}
		if len(options.Racks) > 0 {
			b.rack = &options.Racks[i%len(options.Racks)]
		}

		if err := c.listen(b); err != nil {
			c.Close()
			return nil, err
		}
		c.brokers[b.id] = b
	}
	return c, nil
}

// Close stops every broker and waits for its connections to end.
func (c *Cluster) Close() {
	c.mu.Lock()
	c.closed = true
	for _, b := range c.brokers {
		b.stopListening()
	}
	c.mu.Unlock()

	c.serving.Wait()
}

// Addresses returns every broker's address, in the order of their IDs.
func (c *Cluster) Addresses() []string {
	c.mu.Lock()
	defer c.mu.Unlock()

	var addresses []string
	for _, id := range slices.Sorted(maps.Keys(c.brokers)) {
		addresses = append(addresses, c.brokers[id].address())
	}
	return addresses
}

// Requests returns how many requests of an API have arrived.
func (c *Cluster) Requests(api kmsg.Key) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.requests[api]
}

// Intercept lets edit change every reply, to imitate a fault or another vendor. Pass nil to stop.
func (c *Cluster) Intercept(edit func(*Exchange)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.intercept = edit
}
