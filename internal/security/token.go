package security

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// For an issuer that does not say how long its tokens last.
const assumedTokenLife = time.Minute

type bearerToken struct {
	value     string
	expiresAt time.Time
}

func (t bearerToken) expired() bool {
	return !time.Now().Before(t.expiresAt)
}

// askIssuer gets a token by OAuth's client credentials grant.
func (s *SASL) askIssuer(ctx context.Context) (bearerToken, error) {
	secret, err := s.Password.Read()
	if err != nil {
		return bearerToken{}, err
	}

	client := clientcredentials.Config{
		ClientID:     s.Username,
		ClientSecret: secret,
		TokenURL:     s.TokenURL,
		Scopes:       s.Scopes,
	}
	issued, err := client.Token(ctx)
	if err != nil {
		return bearerToken{}, withoutSecrets(err)
	}

	token := bearerToken{value: issued.AccessToken, expiresAt: issued.Expiry}
	if token.expiresAt.IsZero() {
		token.expiresAt = time.Now().Add(assumedTokenLife)
	}
	return token, nil
}

// withoutSecrets drops the reply's body and the URL from an OAuth error. Either may hold the client secret.
func withoutSecrets(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		const advice = "check the token URL, client ID, secret and scopes"
		status := refusal.Response.StatusCode
		return fmt.Errorf("the issuer answered %d %s: %s", status, http.StatusText(status), advice)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// signForAWS makes a token for MSK from AWS credentials.
func (s *SASL) signForAWS(ctx context.Context) (bearerToken, error) {
	var (
		value        string
		expiryMillis int64
		err          error
	)
	switch {
	case s.AWSRole != "":
		value, expiryMillis, err = signer.GenerateAuthTokenFromRole(ctx, s.AWSRegion, s.AWSRole, "kafka-lookout")
	case s.AWSProfile != "":
		value, expiryMillis, err = signer.GenerateAuthTokenFromProfile(ctx, s.AWSRegion, s.AWSProfile)
	default:
		value, expiryMillis, err = signer.GenerateAuthToken(ctx, s.AWSRegion)
	}
	if err != nil {
		return bearerToken{}, err
	}
	return bearerToken{value: value, expiresAt: time.UnixMilli(expiryMillis)}, nil
}
