package kafka

import (
	"strings"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"

	"example.com/kafka-lookout/internal/security"
)

// configureSASL runs for every connection, so that a rotated password is picked up.
func configureSASL(config *sarama.Config, settings *security.SASL) error {
	password, err := settings.Password.Read()
	if err != nil {
		return err
	}

	sasl := &config.Net.SASL
	sasl.Enable = true
	sasl.Mechanism = sarama.SASLMechanism(settings.Mechanism)
	sasl.User = settings.Username
	sasl.Password = password

	switch settings.Mechanism {
	case security.Scram256:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: scram.SHA256} }
	case security.Scram512:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: scram.SHA512} }
	case security.OAuthBearer, security.AWSIAM: // MSK takes its signature as a bearer token too.
		sasl.Mechanism = sarama.SASLTypeOAuth
		sasl.TokenProvider = tokenProvider{settings: settings}
	case security.Kerberos:
		sasl.GSSAPI = kerberosConfig(settings, password)
	}
	return nil
}

func kerberosConfig(settings *security.SASL, password string) sarama.GSSAPIConfig {
	user, realm, _ := strings.Cut(settings.Username, "@")
	config := sarama.GSSAPIConfig{
		Username:           user,
		Realm:              realm,
		Password:           password,
		ServiceName:        settings.ServiceName,
		KerberosConfigPath: settings.KerberosConfig,
		KeyTabPath:         settings.Keytab,
		CCachePath:         settings.TicketCache,
		DisablePAFXFAST:    true, // Active Directory does not negotiate it.
	}

	switch {
	case settings.Keytab != "":
		config.AuthType = sarama.KRB5_KEYTAB_AUTH
	case settings.TicketCache != "":
		config.AuthType = sarama.KRB5_CCACHE_AUTH
	default:
		config.AuthType = sarama.KRB5_USER_AUTH
	}
	return config
}

// tokenProvider implements sarama.AccessTokenProvider.
type tokenProvider struct {
	settings *security.SASL
}

func (t tokenProvider) Token() (*sarama.AccessToken, error) {
	token, err := t.settings.Token()
	if err != nil {
		return nil, err
	}
	return &sarama.AccessToken{Token: token, Extensions: t.settings.Extensions}, nil
}

// scramClient implements sarama.SCRAMClient.
type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

// Begin skips SASLprep, as Kafka does. SASLprep's errors would also quote the password.
func (c *scramClient) Begin(user, password, authzID string) error {
	client, err := c.hash.NewClientUnprepped(user, password, authzID)
	if err != nil {
		return err
	}
	c.ClientConversation = client.NewConversation()
	return nil
}
