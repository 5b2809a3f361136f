package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/kafka-lookout/internal/security"
)

// SASL holds the variables for authentication.
type SASL struct {
	Mechanism Text `desc:"PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM"`

	Username     Text     `own:"true" desc:"the user, the OAuth client ID, or the Kerberos principal with its @REALM"`
	Password     Password `own:"true" desc:"the password, or the OAuth client secret"`
	PasswordFile Text     `split_words:"true" own:"true" desc:"the same, in a file"`

	OauthTokenURL   Text       `split_words:"true" desc:"the issuer's token endpoint, for client credentials"`
	OauthScopes     Text       `split_words:"true" desc:"the scopes to ask for, separated by commas or spaces"`
	OauthTokenFile  Text       `split_words:"true" own:"true" desc:"a file that holds a token, in place of an issuer"`
	OauthExtensions Extensions `split_words:"true" desc:"SASL extensions, such as logicalCluster=lkc-1,identityPoolId=pool-1"`

	KerberosServiceName Text `split_words:"true" desc:"the brokers' service name (default: kafka)"`
	KerberosKeytab      Text `split_words:"true" own:"true" desc:"a keytab, in place of a password"`
	KerberosCache       Text `split_words:"true" own:"true" desc:"a ticket cache, in place of a password"`
	KerberosConfig      Text `split_words:"true" desc:"the krb5.conf (default: $KRB5_CONFIG, or /etc/krb5.conf)"`

	AwsRegion  Text `split_words:"true" desc:"the cluster's region (default: from the brokers' names, or $AWS_REGION)"`
	AwsProfile Text `split_words:"true" own:"true" desc:"a named profile, in place of AWS's default credentials"`
	AwsRoleArn Text `split_words:"true" own:"true" desc:"a role to assume"`
}

var mskRegion = regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`)

func (s SASL) hasCredentials() bool {
	return s.Password != "" || cmp.Or(s.Username, s.PasswordFile, s.OauthTokenFile, s.KerberosKeytab) != ""
}

// settings combines the variables with the client.properties file.
func (s SASL) settings(file clientProperties, brokers Brokers) *security.SASL {
	settings := &security.SASL{
		Mechanism: s.mechanism(file),
		Username:  s.Username.or(file.username()),
		Password:  secret(s.PasswordFile, s.Password, file.password()),
	}
	s.addOAuth(settings, file)
	s.addKerberos(settings, file)
	s.addAWS(settings, file, brokers)
	return settings
}

func (s SASL) mechanism(file clientProperties) string {
	if s.Mechanism != "" {
		return strings.ToUpper(string(s.Mechanism))
	}

	// GSSAPI is the Java client's default.
	mechanism := strings.ToUpper(cmp.Or(file.get("sasl.mechanism"), security.Kerberos))
	if mechanism == security.OAuthBearer && file.usesIAM() {
		return security.AWSIAM
	}
	return mechanism
}

func (s SASL) addOAuth(settings *security.SASL, file clientProperties) {
	settings.TokenURL = s.OauthTokenURL.or(
		file.get("sasl.oauthbearer.token.endpoint.url"),
		file.jaas["oauth.token.endpoint.uri"],
	)

	// To the Java client, a file: URL names a file that holds the token.
	settings.TokenFile = string(s.OauthTokenFile)
	path, isFile := strings.CutPrefix(settings.TokenURL, "file:")
	if isFile && settings.TokenFile == "" {
		settings.TokenFile = filepath.Clean(path)
	}

	scopes := s.OauthScopes.or(file.get("sasl.oauthbearer.scope"), file.jaas["scope"], file.jaas["oauth.scope"])
	settings.Scopes = splitList(scopes)

	settings.Extensions = map[string]string{}
	maps.Copy(settings.Extensions, file.extensions)
	maps.Copy(settings.Extensions, s.OauthExtensions)
}

func (s SASL) addKerberos(settings *security.SASL, file clientProperties) {
	serviceInFile := cmp.Or(file.get("sasl.kerberos.service.name"), file.jaas["servicename"])
	settings.ServiceName = s.KerberosServiceName.or(serviceInFile, "kafka")
	settings.KerberosConfig = s.KerberosConfig.or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	settings.Keytab = s.KerberosKeytab.or(file.jaas["keytab"])

	settings.TicketCache = s.KerberosCache.or(file.jaas["ticketcache"])
	if settings.TicketCache == "" && strings.EqualFold(file.jaas["useticketcache"], "true") {
		settings.TicketCache = defaultTicketCache()
	}
}

// defaultTicketCache is where kinit leaves its tickets.
func defaultTicketCache() string {
	if cache := os.Getenv("KRB5CCNAME"); cache != "" {
		return strings.TrimPrefix(cache, "FILE:")
	}
	return fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid())
}

func (s SASL) addAWS(settings *security.SASL, file clientProperties, brokers Brokers) {
	settings.AWSRegion = s.AwsRegion.or(regionOf(brokers), os.Getenv("AWS_REGION"))
	settings.AWSProfile = s.AwsProfile.or(file.jaas["awsprofilename"])
	settings.AWSRole = s.AwsRoleArn.or(file.jaas["awsrolearn"])
}

// regionOf returns the region in the host names of MSK brokers. It is empty for other brokers.
func regionOf(brokers Brokers) string {
	match := mskRegion.FindStringSubmatch(brokers.String())
	if match == nil {
		return ""
	}
	return match[1]
}

// checkSASL reports what the mechanism still needs.
func checkSASL(s *security.SASL) error {
	const login = "LOOKOUT_SASL_USERNAME and LOOKOUT_SASL_PASSWORD"
	hasLogin := s.Username != "" && !s.Password.Empty()
	needs := func(what string) error {
		return fmt.Errorf("SASL %s needs %s, or the same in sasl.jaas.config", s.Mechanism, what)
	}

	switch s.Mechanism {
	case security.Plain, security.Scram256, security.Scram512:
		if !hasLogin {
			return needs(login)
		}
	case security.OAuthBearer:
		_, err := parseHTTPURL(s.TokenURL)
		canAskIssuer := hasLogin && err == nil
		if s.TokenFile == "" && !canAskIssuer {
			return needs("LOOKOUT_SASL_OAUTH_TOKEN_FILE, " +
				"or an http(s) LOOKOUT_SASL_OAUTH_TOKEN_URL with the client as " + login)
		}
	case security.Kerberos:
		hasRealm := strings.Contains(s.Username, "@")
		hasCredentials := hasLogin || s.Keytab != "" || s.TicketCache != ""
		if !hasRealm || !hasCredentials {
			return needs("the principal with its @REALM as LOOKOUT_SASL_USERNAME, " +
				"and a keytab, a ticket cache or a password")
		}
	case security.AWSIAM:
		if s.AWSRegion == "" {
			return needs("LOOKOUT_SASL_AWS_REGION")
		}
	default:
		return errors.New("the SASL mechanism must be " +
			"PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM")
	}
	return nil
}
