package kafka

import "fmt"

// ConnectError says where opening a connection failed, and the likely reason.
type ConnectError struct {
	Step    ConnectStep
	Problem ConnectProblem
	// Mechanism is the SASL mechanism that we tried, if the problem is MechanismNotOffered.
	Mechanism string
	Err       error
}

// Error gives the step and the cause. Advice on the problem is left to the caller, who knows the settings.
func (e *ConnectError) Error() string {
	if e.Step == StepDial {
		return e.Err.Error() // The dialer's errors start with "dial" already.
	}
	return fmt.Sprintf("%s: %v", e.Step, e.Err)
}

func (e *ConnectError) Unwrap() error {
	return e.Err
}

// ConnectStep is a step in opening a connection, worded to start an error message.
type ConnectStep string

// The steps, in the order in which they are taken.
const (
	StepDial          ConnectStep = "dial"
	StepTLSHandshake  ConnectStep = "TLS handshake"
	StepFirstRequest  ConnectStep = "first request"
	StepSASL          ConnectStep = "SASL authentication"
	StepSecondRequest ConnectStep = "the broker hung up"
)

// ConnectProblem is the likely reason why a connection could not be opened. A
// broker often just hangs up, so some of these are informed guesses.
type ConnectProblem int

const (
	// Undiagnosed means that the cause is all that is known.
	Undiagnosed ConnectProblem = iota
	// UnknownAuthority means that we do not trust the issuer of the broker's certificate.
	UnknownAuthority
	// WrongHostName means that the broker's certificate is for another name.
	WrongHostName
	// ClientCertificateWanted means that we have no certificate, or one that the broker refuses.
	ClientCertificateWanted
	// NotTLS means that we use TLS and the listener does not.
	NotTLS
	// TLSExpected means that the listener uses TLS and we do not, or that it is not Kafka.
	TLSExpected
	// SASLRequired means that the listener uses SASL and we do not.
	SASLRequired
	// NotSASL means that we use SASL and the listener does not.
	NotSASL
	// MechanismNotOffered means that the listener uses SASL, but not our mechanism.
	MechanismNotOffered
	// CredentialsRejected means that the broker refused our user name, password or token.
	CredentialsRejected
)
