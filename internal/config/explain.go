package config

import (
	"fmt"
	"strings"

	"example.com/kafka-lookout/internal/kafka"
)

// Explain appends advice to an error that a failure to connect caused: what is
// probably wrong, and which variable to look at. It wraps the error, and returns
// any other error, or one that has its advice already, as it is.
func Explain(err error) error {
	for _, failure := range connectErrorsIn(err) {
		advice := adviceOn(failure)
		if advice != "" && !strings.Contains(err.Error(), advice) {
			err = fmt.Errorf("%w (%s)", err, advice)
		}
	}
	return err
}

// connectErrorsIn returns every failure to connect that an error wraps. errors.As
// would stop at the first, and two brokers can fail in different ways.
func connectErrorsIn(err error) []*kafka.ConnectError {
	var found []*kafka.ConnectError
	switch err := err.(type) { //nolint:errorlint // This does the unwrapping.
	case *kafka.ConnectError:
		found = append(connectErrorsIn(err.Err), err)
	case interface{ Unwrap() error }:
		found = connectErrorsIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, wrapped := range err.Unwrap() {
			found = append(found, connectErrorsIn(wrapped)...)
		}
	}
	return found
}

// adviceOn returns "" if there is none.
func adviceOn(failure *kafka.ConnectError) string {
	switch failure.Problem {
	case kafka.UnknownAuthority:
		return "give the broker's certificate authority in LOOKOUT_TLS_CA_FILE"
	case kafka.WrongHostName:
		return "use a name that is in the certificate, or set LOOKOUT_TLS_SERVER_NAME"
	case kafka.ClientCertificateWanted:
		return "the broker may want a client certificate, or not trust ours: see LOOKOUT_TLS_CERT_FILE"
	case kafka.NotTLS:
		return "this port does not seem to speak TLS: use the TLS listener, or turn TLS off"
	case kafka.TLSExpected:
		return "this port may expect TLS, or not be Kafka: see LOOKOUT_TLS_ENABLED"
	case kafka.SASLRequired:
		return "this listener may require SASL: see LOOKOUT_SASL_MECHANISM"
	case kafka.NotSASL:
		return "this listener does not use SASL: use the SASL listener, or unset LOOKOUT_SASL_MECHANISM"
	case kafka.MechanismNotOffered:
		return "this listener does not offer " + failure.Mechanism + ": check LOOKOUT_SASL_MECHANISM"
	case kafka.CredentialsRejected:
		return "check the user name and the password or token"
	default:
		return ""
	}
}
