package kafka

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/security"
)

// saslBroker answers the two SASL requests with these codes.
func saslBroker(handshake, authentication sarama.KError) scriptedBroker {
	return scriptedBroker{answer: func(request kmsg.Request) kmsg.Response {
		if _, ok := request.(*kmsg.SASLHandshakeRequest); ok {
			return &kmsg.SASLHandshakeResponse{ErrorCode: int16(handshake)}
		}
		return &kmsg.SASLAuthenticateResponse{ErrorCode: int16(authentication)}
	}}
}

func TestAFailureToConnectIsDiagnosed(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour)
	serverTLS, trusted := selfSigned(t, tomorrow)
	_, unrelated := selfSigned(t, tomorrow)

	mutualTLS13 := serverTLS.Clone()
	mutualTLS13.ClientAuth = tls.RequireAnyClientCert
	mutualTLS12 := mutualTLS13.Clone()
	mutualTLS12.MaxVersion = tls.VersionTLS12

	trusting := security.Settings{TLS: &security.TLS{Trust: trusted, VerifyHostname: true}}
	login := security.Settings{SASL: &security.SASL{
		Mechanism: security.Plain,
		Username:  "lookout",
		Password:  security.Secret{Value: "s3cret"},
	}}

	cases := []struct {
		name     string
		address  string
		settings security.Settings
		step     ConnectStep
		problem  ConnectProblem
	}{
		{
			name:     "an unknown authority",
			address:  scriptedBroker{tls: serverTLS}.start(t),
			settings: security.Settings{TLS: &security.TLS{Trust: unrelated, VerifyHostname: true}},
			step:     StepTLSHandshake,
			problem:  UnknownAuthority,
		},
		{
			name:     "an unknown authority, with any host name accepted",
			address:  scriptedBroker{tls: serverTLS}.start(t),
			settings: security.Settings{TLS: &security.TLS{Trust: unrelated}},
			step:     StepTLSHandshake,
			problem:  UnknownAuthority,
		},
		{
			name:     "another host name",
			address:  scriptedBroker{tls: serverTLS}.start(t),
			settings: security.Settings{TLS: &security.TLS{Trust: trusted, VerifyHostname: true, ServerName: "other"}},
			step:     StepTLSHandshake,
			problem:  WrongHostName,
		},
		{
			name:     "no client certificate under TLS 1.2",
			address:  scriptedBroker{tls: mutualTLS12}.start(t),
			settings: trusting,
			step:     StepTLSHandshake,
			problem:  ClientCertificateWanted,
		},
		{
			name:     "no client certificate under TLS 1.3",
			address:  scriptedBroker{tls: mutualTLS13}.start(t),
			settings: trusting,
			step:     StepTLSHandshake,
			problem:  ClientCertificateWanted,
		},
		{
			name:     "TLS to a listener that hangs up",
			address:  listenOnLoopback(t, func(net.Conn) {}),
			settings: trusting,
			step:     StepTLSHandshake,
			problem:  NotTLS,
		},
		{
			name:    "plaintext to a TLS listener",
			address: scriptedBroker{tls: serverTLS}.start(t),
			step:    StepFirstRequest,
			problem: TLSExpected,
		},
		{
			name:    "no SASL to a SASL listener",
			address: scriptedBroker{maxRequests: 1}.start(t),
			step:    StepSecondRequest,
			problem: SASLRequired,
		},
		{
			name:     "SASL to a listener without it",
			address:  saslBroker(sarama.ErrIllegalSASLState, sarama.ErrNoError).start(t),
			settings: login,
			step:     StepSASL,
			problem:  NotSASL,
		},
		{
			name:     "another mechanism",
			address:  saslBroker(sarama.ErrUnsupportedSASLMechanism, sarama.ErrNoError).start(t),
			settings: login,
			step:     StepSASL,
			problem:  MechanismNotOffered,
		},
		{
			name:     "a wrong password",
			address:  saslBroker(sarama.ErrNoError, sarama.ErrSASLAuthenticationFailed).start(t),
			settings: login,
			step:     StepSASL,
			problem:  CredentialsRejected,
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			err := sendAnyRequest(t, newTestPool(t, c.settings), c.address)

			var failure *ConnectError
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, c.step, failure.Step, err)
			assert.Equal(t, c.problem, failure.Problem, err)
			if c.problem == MechanismNotOffered {
				assert.Equal(t, "PLAIN", failure.Mechanism)
			}

			assert.EqualError(t, err, "ListGroups to "+c.address+": "+string(c.step)+": "+failure.Err.Error())
			assert.NotContains(t, err.Error(), "s3cret")
			assert.False(t, Refused(err), "no request was answered")
		})
	}
}

func TestAFailureToDialKeepsTheDialersMessage(t *testing.T) {
	err := sendAnyRequest(t, newTestPool(t, security.Settings{}), "")

	var failure *ConnectError
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, StepDial, failure.Step)
	assert.Equal(t, Undiagnosed, failure.Problem)
	assert.EqualError(t, failure, "dial tcp: missing address")
}

func TestGivingUpOnASilentListenerIsNotDiagnosed(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	address := listenOnLoopback(t, func(socket net.Conn) {
		_, _, _ = readRequestFrame(socket)
		giveUp()
		_, _ = io.Copy(io.Discard, socket)
	})

	_, err := NewClient(security.Settings{}).connect(ctx, address)

	assert.Equal(t, context.Canceled, err)
}

func TestCertificatesFollowTheBrokers(t *testing.T) {
	expiry := time.Now().Add(time.Hour).Truncate(time.Second)
	serverTLS, trusted := selfSigned(t, expiry)
	address := scriptedBroker{tls: serverTLS, answer: answerNoGroups}.start(t)
	pool := newTestPool(t, security.Settings{TLS: &security.TLS{Trust: trusted, VerifyHostname: true}})
	require.NoError(t, sendAnyRequest(t, pool, address))

	connected := cluster.Broker{ID: 1, Address: address}
	neverConnected := cluster.Broker{ID: 2, Address: "elsewhere"}

	assert.Empty(t, pool.client.Certificates(nil), "no broker is known before the first metadata")

	certificates := pool.client.Certificates([]cluster.Broker{connected, neverConnected})
	require.Len(t, certificates, 1, "an empty list forgets nothing")
	assert.WithinDuration(t, expiry, certificates["broker-1"].Until, 0)

	assert.Empty(t, pool.client.Certificates([]cluster.Broker{neverConnected}))
	assert.Empty(t, pool.client.Certificates([]cluster.Broker{connected}), "a broker that has left is forgotten")
}
