package kafka

import (
	"strings"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"

	"example.com/kafka-lookout/internal/security"
)

func configureSASL(config *sarama.Config, settings *security.SASL) (err error) {
	sasl := &config.Net.SASL
	sasl.Enable, sasl.Mechanism, sasl.User = true, sarama.SASLMechanism(settings.Mechanism), settings.Username
	if sasl.Password, err = settings.Password.Read(); err != nil {
		return err
	}
	switch settings.Mechanism {
	case security.Scram256:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: scram.SHA256} }
	case security.Scram512:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: scram.SHA512} }
	case security.OAuthBearer, security.AWSIAM: // MSK takes its signature as a bearer token too.
		sasl.Mechanism, sasl.TokenProvider = sarama.SASLTypeOAuth, tokenProvider{settings}
	case security.Kerberos:
		user, realm, _ := strings.Cut(settings.Username, "@")
		sasl.GSSAPI = sarama.GSSAPIConfig{
			AuthType: sarama.KRB5_USER_AUTH, Username: user, Realm: realm, Password: sasl.Password, ServiceName: settings.ServiceName,
			KerberosConfigPath: settings.KerberosConfig, KeyTabPath: settings.Keytab, CCachePath: settings.TicketCache,
			DisablePAFXFAST: true, // Active Directory does not negotiate it.
		}
		if settings.Keytab != "" {
			sasl.GSSAPI.AuthType = sarama.KRB5_KEYTAB_AUTH
		} else if settings.TicketCache != "" {
			sasl.GSSAPI.AuthType = sarama.KRB5_CCACHE_AUTH
		}
	}
	return nil
}

type tokenProvider struct{ settings *security.SASL }

func (t tokenProvider) Token() (*sarama.AccessToken, error) {
	token, err := t.settings.Token()
	return &sarama.AccessToken{Token: token, Extensions: t.settings.Extensions}, err
}

type scramClient struct {
	hash scram.HashGeneratorFcn
	*scram.ClientConversation
}

// Begin skips SASLprep, as Kafka does. Its errors would quote the password, too.
func (c *scramClient) Begin(user, password, authzID string) error {
	client, err := c.hash.NewClientUnprepped(user, password, authzID)
	if err == nil {
		c.ClientConversation = client.NewConversation()
	}
	return err
}
