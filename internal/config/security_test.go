package config

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/security"
)

const scramFile = `security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
    username=me password="marker \\"${quoted}\\";" extension_poolId='p';
`

func loadSecurity(t *testing.T, properties string, env ...string) (security.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "client.properties")
	require.NoError(t, os.WriteFile(path, []byte(properties), 0o600))
	t.Setenv("LOOKOUT_CLIENT_PROPERTIES", path)

	return mustLoad(t, env...).Clusters[0].Security()
}

func TestVariablesWinOverTheFile(t *testing.T) {
	settings, err := loadSecurity(t, scramFile)
	require.NoError(t, err)
	assert.Equal(t, `marker "${quoted}";`, settings.SASL.Password.Value)
	assert.Equal(t, map[string]string{"poolId": "p"}, settings.SASL.Extensions)
	assert.True(t, settings.TLS.VerifyHostname)

	settings, err = loadSecurity(t, scramFile, "LOOKOUT_SASL_PASSWORD= spaced ", "LOOKOUT_TLS_ENABLED=false")
	require.NoError(t, err)
	assert.Equal(t, "me", settings.SASL.Username)
	assert.Equal(t, " spaced ", settings.SASL.Password.Value)
	assert.Nil(t, settings.TLS)
}

func TestABadFileIsNamedWithoutItsSecrets(t *testing.T) {
	for text, message := range map[string]string{
		`sasl.jaas.config=Module required password="marker;`:        "line 1: sasl.jaas.config should read",
		"\nssl.key.password=marker\\u12":                            "line 2",
		"security.protocol=marker":                                  "security.protocol must be",
		"security.protocol=SASL_SSL\nsasl.mechanism=PLAIN":          "needs LOOKOUT_SASL_USERNAME",
		"config.providers=file\nssl.key.password=${file:/marker:x}": "line 2 uses a config provider",
		"security.protocol=SSL\nssl.truststore.location=/not/there": "no such file",
	} {
		_, err := loadSecurity(t, text)
		require.ErrorContains(t, err, message)
		assert.NotContains(t, err.Error(), "marker")
	}
}

func TestMSKTokensAreSignedWithStaticKeys(t *testing.T) {
	// With keys in the environment, AWS's credential chain looks no further.
	setenv(t,
		"AWS_ACCESS_KEY_ID=FAKEKEY",
		"AWS_SECRET_ACCESS_KEY=fake",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_PROFILE=",
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
	)
	const file = "security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM"
	settings, err := loadSecurity(t, file, "LOOKOUT_BROKERS=b-1.x.c2.kafka.eu-west-1.amazonaws.com:9098")
	require.NoError(t, err)

	token, err := settings.SASL.Token()
	require.NoError(t, err)

	decoded, err := base64.RawURLEncoding.DecodeString(token)
	require.NoError(t, err)
	signed, err := url.Parse(string(decoded))
	require.NoError(t, err)
	assert.Equal(t, "kafka-cluster:Connect", signed.Query().Get("Action"))
	assert.Regexp(t, `^FAKEKEY/\d+/eu-west-1/kafka-cluster/`, signed.Query().Get("X-Amz-Credential"))
}

func FuzzClientProperties(f *testing.F) {
	f.Add(scramFile)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseClientProperties([]byte(text)); err != nil {
			require.Regexp(t, `^line \d+`, err.Error())
		}
	})
}
