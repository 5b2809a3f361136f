package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/kafka"
)

func connectFailure(problem kafka.ConnectProblem) error {
	return &kafka.ConnectError{Step: kafka.StepFirstRequest, Problem: problem, Mechanism: "PLAIN", Err: io.EOF}
}

func TestExplainAdvisesOnEachProblem(t *testing.T) {
	var variables []string
	for _, variable := range Variables() {
		variables = append(variables, variable.Name)
	}
	variableName := regexp.MustCompile(`LOOKOUT_\w+`)

	for problem, advice := range map[kafka.ConnectProblem]string{
		kafka.UnknownAuthority:        "certificate authority in LOOKOUT_TLS_CA_FILE)",
		kafka.WrongHostName:           "set LOOKOUT_TLS_SERVER_NAME",
		kafka.ClientCertificateWanted: "want a client certificate, or not trust ours: see LOOKOUT_TLS_CERT_FILE",
		kafka.NotTLS:                  "does not seem to speak TLS",
		kafka.TLSExpected:             "this port may expect TLS, or not be Kafka: see LOOKOUT_TLS_ENABLED",
		kafka.SASLRequired:            "may require SASL: see LOOKOUT_SASL_MECHANISM",
		kafka.NotSASL:                 "does not use SASL: use the SASL listener, or unset LOOKOUT_SASL_MECHANISM",
		kafka.MechanismNotOffered:     "does not offer PLAIN: check LOOKOUT_SASL_MECHANISM",
		kafka.CredentialsRejected:     "check the user name",
	} {
		message := Explain(connectFailure(problem)).Error()
		assert.Contains(t, message, advice)
		assert.Subset(t, variables, variableName.FindAllString(message, -1))
	}
}

func TestExplainKeepsTheErrorItWraps(t *testing.T) {
	err := Explain(fmt.Errorf("no broker answers: %w", connectFailure(kafka.CredentialsRejected)))

	assert.EqualError(t, err, "no broker answers: first request: EOF (check the user name and the password or token)")
	assert.ErrorIs(t, err, io.EOF)
	var failure *kafka.ConnectError
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, kafka.CredentialsRejected, failure.Problem)
}

func TestExplainAddsNothingWithoutNewAdvice(t *testing.T) {
	assert.NoError(t, Explain(nil))

	explained := Explain(connectFailure(kafka.NotTLS))
	for _, err := range []error{
		io.EOF,
		connectFailure(kafka.Undiagnosed),
		explained,
		fmt.Errorf("wrapped again: %w", explained),
	} {
		assert.Same(t, err, Explain(err))
	}
}

func TestExplainFindsEveryProblemAndAdvisesOnEachOnce(t *testing.T) {
	cancelledByAnother := &kafka.ConnectError{Step: kafka.StepDial, Err: connectFailure(kafka.CredentialsRejected)}
	joined := errors.Join(cancelledByAnother, connectFailure(kafka.SASLRequired), connectFailure(kafka.SASLRequired))

	want := joined.Error() +
		" (check the user name and the password or token)" +
		" (this listener may require SASL: see LOOKOUT_SASL_MECHANISM)"
	assert.EqualError(t, Explain(joined), want)
}
