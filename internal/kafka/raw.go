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

// exchangeRaw sends a request that sarama lacks, at most at the given version.
// It rests on sarama reading the socket only while it awaits a reply of its own.
func exchangeRaw[Reply kmsg.Response](c *conn, request kmsg.Request) (reply Reply, err error) {
	version, supported := c.maxVersions[kmsg.Key(request.Key())]
	if !supported {
		return reply, sarama.ErrUnsupportedVersion
	}
	request.SetVersion(min(version, request.GetVersion()))
	if c.authenticated {
		// sarama renews a session only before a request of its own.
		if err := c.learnVersions(); err != nil {
			return reply, err
		}
	}
	_ = c.socket.SetDeadline(time.Time{})
	if _, err := c.socket.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)).AppendRequest(nil, request, rawCorrelationID)); err != nil {
		return reply, err
	}
	// All these APIs are flexible: their header ends with a count of tagged fields, of which there are none.
	var header struct {
		Size, CorrelationID int32
		Tags                uint8
	}
	const afterSize = 5
	if err := binary.Read(c.socket, binary.BigEndian, &header); err != nil {
		return reply, err
	}
	if header.CorrelationID != rawCorrelationID || header.Tags != 0 || header.Size < afterSize || header.Size > sarama.MaxResponseSize {
		return reply, errMalformedFrame
	}
	body, err := io.ReadAll(io.LimitReader(c.socket, int64(header.Size-afterSize)))
	if err != nil {
		return reply, err
	}
	reply, _ = request.ResponseKind().(Reply)
	return reply, reply.ReadFrom(body)
}
