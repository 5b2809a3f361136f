package kafka

import (
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// sarama counts up from 0, so this is never one of its own.
const rawCorrelationID = -1

var errMalformedFrame = errors.New("malformed reply")

// exchangeRaw sends a request that sarama lacks or would decode too far, at most at the request's version.
// It relies on sarama reading the socket only while it awaits a reply of its own.
func exchangeRaw[Reply kmsg.Response](c *conn, request kmsg.Request) (Reply, error) {
	var none Reply

	maxVersion, supported := c.maxVersions[kmsg.Key(request.Key())]
	if !supported {
		return none, sarama.ErrUnsupportedVersion
	}
	request.SetVersion(min(maxVersion, request.GetVersion()))

	if c.usesSASL {
		// sarama renews a SASL session only before a request of its own, so send one.
		if err := c.learnVersions(); err != nil {
			return none, err
		}
	}

	if err := c.writeRaw(request); err != nil {
		return none, err
	}
	body, err := c.readRaw(request.IsFlexible())
	if err != nil {
		return none, err
	}

	reply := request.ResponseKind().(Reply)
	err = reply.ReadFrom(body)
	return reply, err
}

func (c *conn) writeRaw(request kmsg.Request) error {
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))
	frame := formatter.AppendRequest(nil, request, rawCorrelationID)

	_ = c.socket.SetDeadline(time.Time{}) // Clear the deadline of the previous request.
	_, err := c.socket.Write(frame)
	return err
}

// replyHeader starts every reply.
type replyHeader struct {
	// Size counts the bytes after it.
	Size          int32
	CorrelationID int32
}

// readRaw returns the body of the next reply.
func (c *conn) readRaw(flexible bool) ([]byte, error) {
	const correlationIDBytes = 4

	var header replyHeader
	if err := binary.Read(c.socket, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	if header.CorrelationID != rawCorrelationID {
		return nil, errMalformedFrame
	}
	if header.Size < correlationIDBytes || header.Size > sarama.MaxResponseSize {
		return nil, errMalformedFrame
	}

	// The buffer grows as bytes arrive, so a false size allocates nothing.
	body, err := io.ReadAll(io.LimitReader(c.socket, int64(header.Size-correlationIDBytes)))
	if err != nil || !flexible {
		return body, err
	}
	// A flexible header ends with a count of tagged fields, of which Kafka defines none.
	if len(body) == 0 || body[0] != 0 {
		return nil, errMalformedFrame
	}
	return body[1:], nil
}
