package security

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// The SASL mechanisms.
const (
	Plain       = "PLAIN"
	Scram256    = "SCRAM-SHA-256"
	Scram512    = "SCRAM-SHA-512"
	OAuthBearer = "OAUTHBEARER"
	Kerberos    = "GSSAPI"
	AWSIAM      = "AWS_MSK_IAM"
)

const tokenTimeout = 10 * time.Second

// SASL says who we are. Which fields count depends on the mechanism.
type SASL struct {
	Mechanism string
	// Username and Password are also OAuth's client ID and secret, and the Kerberos principal.
	Username string
	Password Secret

	// For OAUTHBEARER.
	TokenURL   string
	TokenFile  string
	Scopes     []string
	Extensions map[string]string

	// For GSSAPI.
	ServiceName    string
	Keytab         string
	TicketCache    string
	KerberosConfig string

	// For AWS_MSK_IAM.
	AWSRegion  string
	AWSProfile string
	AWSRole    string

	mu      sync.Mutex
	token   bearerToken
	renewAt time.Time
}

// Token returns a bearer token. It is renewed at half its life: a broker ends the session when it expires.
func (s *SASL) Token() (string, error) {
	if s.TokenFile != "" {
		token, err := Secret{File: s.TokenFile}.Read()
		return strings.TrimSpace(token), err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.renewAt) {
		return s.token.value, nil
	}

	fresh, err := s.newToken()
	if err == nil {
		s.token = fresh
	}
	// While the issuer is down, the old token serves until it expires.
	if err != nil && s.token.expired() {
		return "", fmt.Errorf("getting a token: %w", err)
	}

	remaining := time.Until(s.token.expiresAt)
	s.renewAt = time.Now().Add(remaining / 2)
	return s.token.value, nil
}

func (s *SASL) newToken() (bearerToken, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()

	if s.Mechanism == AWSIAM {
		return s.signForAWS(ctx)
	}
	return s.askIssuer(ctx)
}
