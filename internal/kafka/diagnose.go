package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/IBM/sarama"
)

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func hungUp(err error) bool {
	return isAny(err, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE)
}

func refusedByPeer(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}

func explain(step string, err error, fix string) error {
	if fix == "" {
		return fmt.Errorf("%s: %w", step, err)
	}
	return fmt.Errorf("%s: %w (%s)", step, err, fix)
}

const clientCertificateFix = "the broker may want a client certificate, or not trust ours: see LOOKOUT_TLS_CERT_FILE"

func diagnoseHandshake(err error) error {
	var fix string
	switch {
	case is[x509.UnknownAuthorityError](err):
		fix = "give the broker's certificate authority in LOOKOUT_TLS_CA_FILE"
	case is[x509.HostnameError](err):
		fix = "use a name that is in the certificate, or set LOOKOUT_TLS_SERVER_NAME"
	case refusedByPeer(err):
		fix = clientCertificateFix
	case is[tls.RecordHeaderError](err), hungUp(err):
		fix = "this port does not seem to speak TLS: use the TLS listener, or turn TLS off"
	}
	return explain("TLS handshake", err, fix)
}

// diagnoseGreeting explains a failure in the first exchanges, which include SASL.
func (c *Client) diagnoseGreeting(err error) error {
	const authenticating = "SASL authentication"
	switch secure := c.security.TLS != nil; {
	case isAny(err, sarama.ErrUnsupportedSASLMechanism):
		return explain(authenticating, err, "this listener does not offer "+c.security.SASL.Mechanism+": check LOOKOUT_SASL_MECHANISM")
	case isAny(err, sarama.ErrIllegalSASLState):
		return explain(authenticating, err, "this listener does not use SASL: use the SASL listener, or unset LOOKOUT_SASL_MECHANISM")
	case isAny(err, sarama.ErrSASLAuthenticationFailed):
		return explain(authenticating, err, "check the user name and the password or token")
	case secure && (refusedByPeer(err) || hungUp(err)): // TLS 1.3 judges the client only after the handshake.
		return explain("TLS handshake", err, clientCertificateFix)
	case !secure && (is[sarama.PacketDecodingError](err) || hungUp(err)):
		return explain("first request", err, "this port may expect TLS, or not be Kafka: see LOOKOUT_TLS_ENABLED")
	case c.security.SASL != nil:
		return explain(authenticating, err, "")
	default:
		return explain("first request", err, "")
	}
}

// diagnoseSecondRequest explains a failure after the greeting. Kafka answers one ApiVersions to anyone.
func (c *Client) diagnoseSecondRequest(err error) error {
	if hungUp(err) && c.security.SASL == nil {
		return explain("the broker hung up", err, "this listener may require SASL: see LOOKOUT_SASL_MECHANISM")
	}
	return c.diagnoseGreeting(err) // Open does not report every failure.
}

// missingRight names the ACL behind a denial.
func missingRight(api string, err error) string {
	operation := map[string]string{
		"DescribeConfigs": "DescribeConfigs", "Produce": "Write", "Fetch": "Read", "OffsetCommit": "Read", "CreateTopics": "Create", "CreatePartitions": "Alter",
	}[api]
	resource := "the cluster"
	if isAny(err, sarama.ErrTopicAuthorizationFailed) {
		resource = "topics"
	} else if isAny(err, sarama.ErrGroupAuthorizationFailed) {
		resource = "groups"
	}
	return "grant " + cmp.Or(operation, "Describe") + " on " + resource
}
