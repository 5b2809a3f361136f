package kafka

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/security"
)

// scriptedBroker is a loopback listener that answers ApiVersions itself, and leaves the rest to the test.
type scriptedBroker struct {
	// tls is nil for a plaintext listener.
	tls *tls.Config
	// answer returns the reply to a request, or nil to hang up. Without it, the broker always hangs up.
	answer func(kmsg.Request) kmsg.Response
	// maxRequests, unless it is 0, is how many requests it answers on a connection before it hangs up.
	maxRequests int
}

// start returns the broker's address.
func (b scriptedBroker) start(t *testing.T) string {
	return listenOnLoopback(t, func(socket net.Conn) {
		if b.tls != nil {
			socket = tls.Server(socket, b.tls)
		}
		for answered := 0; ; answered++ {
			request, correlationID, err := readRequestFrame(socket)
			if err != nil {
				return
			}
			if b.maxRequests > 0 && answered == b.maxRequests {
				return
			}

			reply := b.replyTo(request)
			if reply == nil {
				return
			}
			_, _ = socket.Write(replyFrame(request, correlationID, reply))
		}
	})
}

func (b scriptedBroker) replyTo(request kmsg.Request) kmsg.Response {
	if _, ok := request.(*kmsg.ApiVersionsRequest); ok {
		return scriptedVersions()
	}
	if b.answer == nil {
		return nil
	}
	return b.answer(request)
}

func scriptedVersions() kmsg.Response {
	reply := kmsg.NewPtrApiVersionsResponse()
	for _, key := range []kmsg.Key{
		kmsg.ApiVersions, kmsg.SASLHandshake, kmsg.SASLAuthenticate, kmsg.ListGroups, kmsg.DescribeQuorum,
		kmsg.Produce, kmsg.Fetch, kmsg.FindCoordinator, kmsg.OffsetCommit, kmsg.CreateTopics, kmsg.CreatePartitions,
	} {
		api := kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: key.Request().MaxVersion()}
		reply.ApiKeys = append(reply.ApiKeys, api)
	}
	return reply
}

// listenOnLoopback calls serve for each connection, closes it afterwards, and returns the address.
func listenOnLoopback(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer socket.Close()
				serve(socket)
			})
		}
	})
	// Pools are made later and so are closed first, which ends the connections.
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return listener.Addr().String()
}

func readRequestFrame(socket net.Conn) (kmsg.Request, int32, error) {
	var header struct {
		Size           int32
		Key            int16
		Version        int16
		CorrelationID  int32
		ClientIDLength int16
	}
	if err := binary.Read(socket, binary.BigEndian, &header); err != nil {
		return nil, 0, err
	}
	const headerBytesAfterSize = 10
	rest := make([]byte, header.Size-headerBytesAfterSize)
	if _, err := io.ReadFull(socket, rest); err != nil {
		return nil, 0, err
	}

	request := kmsg.RequestForKey(header.Key)
	request.SetVersion(header.Version)
	body := rest[header.ClientIDLength:]
	if request.IsFlexible() {
		body = body[1:] // The count of tagged fields.
	}
	return request, header.CorrelationID, request.ReadFrom(body)
}

func replyFrame(request kmsg.Request, correlationID int32, reply kmsg.Response) []byte {
	reply.SetVersion(request.GetVersion())

	content := binary.BigEndian.AppendUint32(nil, uint32(correlationID))
	if reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16() {
		content = append(content, 0) // No tagged fields.
	}
	content = reply.AppendTo(content)

	size := binary.BigEndian.AppendUint32(nil, uint32(len(content)))
	return append(size, content...)
}

// selfSigned returns a server's configuration for 127.0.0.1, and a store that trusts it.
func selfSigned(t *testing.T, expiry time.Time) (*tls.Config, security.Store) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    expiry,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)

	certificate := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return config, security.Store{PEM: string(trusted)}
}

func newTestPool(t *testing.T, settings security.Settings) *Pool {
	pool := NewClient(settings).NewPool()
	t.Cleanup(pool.Close)
	return pool
}

// answerNoGroups answers the request that sendAnyRequest sends.
func answerNoGroups(kmsg.Request) kmsg.Response {
	return kmsg.NewPtrListGroupsResponse()
}

func sendAnyRequest(t *testing.T, pool *Pool, address string) error {
	_, err := ask(t.Context(), pool, address, "ListGroups", (*conn).ListGroups, &sarama.ListGroupsRequest{})
	return err
}
