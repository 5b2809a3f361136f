package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/IBM/sarama"
)

// diagnoseHandshake classifies a failed TLS handshake.
func diagnoseHandshake(err error) error {
	failure := &ConnectError{Step: StepTLSHandshake, Err: err}
	switch {
	case is[x509.UnknownAuthorityError](err):
		failure.Problem = UnknownAuthority
	case is[x509.HostnameError](err):
		failure.Problem = WrongHostName
	case isTLSAlert(err):
		failure.Problem = ClientCertificateWanted
	case is[tls.RecordHeaderError](err), hungUp(err):
		failure.Problem = NotTLS
	}
	return failure
}

// diagnoseGreeting classifies a failure in the first exchanges, which include SASL.
func (c *Client) diagnoseGreeting(err error) error {
	usesTLS := c.security.TLS != nil
	usesSASL := c.security.SASL != nil

	switch {
	case usesSASL && errors.Is(err, sarama.ErrUnsupportedSASLMechanism):
		mechanism := c.security.SASL.Mechanism
		return &ConnectError{Step: StepSASL, Problem: MechanismNotOffered, Mechanism: mechanism, Err: err}
	case errors.Is(err, sarama.ErrIllegalSASLState):
		return &ConnectError{Step: StepSASL, Problem: NotSASL, Err: err}
	case errors.Is(err, sarama.ErrSASLAuthenticationFailed):
		return &ConnectError{Step: StepSASL, Problem: CredentialsRejected, Err: err}
	case usesTLS && (isTLSAlert(err) || hungUp(err)):
		// Under TLS 1.3 the broker checks our certificate after our side of the handshake has ended.
		return &ConnectError{Step: StepTLSHandshake, Problem: ClientCertificateWanted, Err: err}
	case !usesTLS && (is[sarama.PacketDecodingError](err) || hungUp(err)):
		return &ConnectError{Step: StepFirstRequest, Problem: TLSExpected, Err: err}
	case usesSASL:
		return &ConnectError{Step: StepSASL, Err: err}
	default:
		return &ConnectError{Step: StepFirstRequest, Err: err}
	}
}

// diagnoseSecondRequest classifies a failure after the greeting. A SASL listener
// answers one ApiVersions from anyone, and hangs up on the next.
func (c *Client) diagnoseSecondRequest(err error) error {
	if hungUp(err) && c.security.SASL == nil {
		return &ConnectError{Step: StepSecondRequest, Problem: SASLRequired, Err: err}
	}
	// sarama does not report every failure of the greeting, so some show only here.
	return c.diagnoseGreeting(err)
}

func hungUp(err error) bool {
	return isAny(err, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE)
}

// isTLSAlert reports whether the broker sent a TLS alert. crypto/tls exports no type for one.
func isTLSAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}
