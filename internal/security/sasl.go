package security

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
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

const (
	tokenTimeout = 10 * time.Second
	// For an issuer that does not say how long its tokens last.
	assumedTokenLife = time.Minute
)

// SASL says who we are. Which fields count depends on the mechanism.
type SASL struct {
	Mechanism string
	// Username and Password are also OAuth's client ID and secret, and the Kerberos principal.
	Username string
	Password Secret

	TokenURL, TokenFile string
	Scopes              []string
	Extensions          map[string]string

	ServiceName, Keytab, TicketCache, KerberosConfig string

	AWSRegion, AWSProfile, AWSRole string

	mu                 sync.Mutex
	token              string
	renewAt, expiresAt time.Time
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
		return s.token, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	issue := s.askIssuer
	if s.Mechanism == AWSIAM {
		issue = s.signForAWS
	}
	token, expiry, err := issue(ctx)
	if err != nil && time.Now().Before(s.expiresAt) {
		s.renewAt = time.Now().Add(time.Until(s.expiresAt) / 2) // The old one bridges the issuer's downtime.
		return s.token, nil
	}
	if err != nil {
		return "", fmt.Errorf("getting a token: %w", err)
	}
	if expiry.IsZero() {
		expiry = time.Now().Add(assumedTokenLife)
	}
	s.token, s.expiresAt, s.renewAt = token, expiry, time.Now().Add(time.Until(expiry)/2)
	return token, nil
}

func (s *SASL) askIssuer(ctx context.Context) (string, time.Time, error) {
	secret, err := s.Password.Read()
	if err != nil {
		return "", time.Time{}, err
	}
	token, err := (&clientcredentials.Config{ClientID: s.Username, ClientSecret: secret, TokenURL: s.TokenURL, Scopes: s.Scopes}).Token(ctx)
	// Their own messages hold the reply's body and the URL, and either may hold the secret.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.StatusCode
		return "", time.Time{}, fmt.Errorf("the issuer answered %d %s: check the token URL, client ID, secret and scopes", status, http.StatusText(status))
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return "", time.Time{}, err
	}
	return token.AccessToken, token.Expiry, nil
}

func (s *SASL) signForAWS(ctx context.Context) (token string, expiry time.Time, err error) {
	var millis int64
	switch {
	case s.AWSRole != "":
		token, millis, err = signer.GenerateAuthTokenFromRole(ctx, s.AWSRegion, s.AWSRole, "kafka-lookout")
	case s.AWSProfile != "":
		token, millis, err = signer.GenerateAuthTokenFromProfile(ctx, s.AWSRegion, s.AWSProfile)
	default:
		token, millis, err = signer.GenerateAuthToken(ctx, s.AWSRegion)
	}
	return token, time.UnixMilli(millis), err
}
