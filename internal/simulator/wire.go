package simulator

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	lengthPrefixBytes = 4
	// A request starts with its API key (2 bytes), version (2), correlation ID (4) and client ID's length (2).
	fixedHeaderBytes = 10
	maxRequestBytes  = 100 << 20
)

var errBadRequest = errors.New("bad request")

// readFrame reads one message, and returns it without its length prefix.
func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size < fixedHeaderBytes || size > maxRequestBytes {
		return nil, errBadRequest
	}

	frame := make([]byte, size)
	if _, err := io.ReadFull(r, frame); err != nil {
		return nil, err
	}
	return frame, nil
}

// readRequest returns the next request and its correlation ID.
func readRequest(r io.Reader) (kmsg.Request, uint32, error) {
	frame, err := readFrame(r)
	if err != nil {
		return nil, 0, err
	}
	apiKey := int16(binary.BigEndian.Uint16(frame))
	version := int16(binary.BigEndian.Uint16(frame[2:]))
	correlationID := binary.BigEndian.Uint32(frame[4:])
	clientIDBytes := int16(binary.BigEndian.Uint16(frame[8:]))

	request := kmsg.RequestForKey(apiKey)
	if request == nil {
		return nil, 0, errBadRequest
	}
	request.SetVersion(version)

	// A null client ID has the length -1.
	headerBytes := fixedHeaderBytes + max(0, int(clientIDBytes))
	if request.IsFlexible() {
		headerBytes++ // The number of tagged fields, which is 0.
	}
	if headerBytes > len(frame) {
		return nil, 0, errBadRequest
	}

	if err := request.ReadFrom(frame[headerBytes:]); err != nil {
		return nil, 0, err
	}
	return request, correlationID, nil
}

// encodeReply returns a whole message, with its length prefix.
func encodeReply(reply kmsg.Response, correlationID uint32) []byte {
	frame := make([]byte, lengthPrefixBytes)
	frame = binary.BigEndian.AppendUint32(frame, correlationID)
	// ApiVersions keeps the oldest header, because the client does not yet know which versions it may expect.
	if reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16() {
		frame = append(frame, 0) // No tagged fields.
	}
	frame = reply.AppendTo(frame)

	binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthPrefixBytes))
	return frame
}
