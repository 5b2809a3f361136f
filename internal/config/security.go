package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/security"
)

// TLS holds the variables for encryption. Those tagged `own` are never shared between clusters.
type TLS struct {
	Enabled              OptionalSwitch `desc:"connect with TLS; any other TLS variable implies it"`
	CaFile               string         `split_words:"true" desc:"trusted certificates, as PEM, JKS or PKCS12 (default: the system's)"`
	CaPassword           string         `split_words:"true" desc:"the password of that store"`
	CaPasswordFile       string         `split_words:"true" desc:"the same, in a file"`
	CertFile             string         `split_words:"true" own:"true" desc:"our certificate for mutual TLS, as PEM, JKS or PKCS12"`
	KeyFile              string         `split_words:"true" own:"true" desc:"its PEM key, if that is in another file"`
	KeystorePassword     string         `split_words:"true" own:"true" desc:"the password of that store"`
	KeystorePasswordFile string         `split_words:"true" own:"true" desc:"the same, in a file"`
	KeyPassword          string         `split_words:"true" own:"true" desc:"the password of the key"`
	KeyPasswordFile      string         `split_words:"true" own:"true" desc:"the same, in a file"`
	ServerName           string         `split_words:"true" desc:"the name to expect in the brokers' certificates (default: each one's host)"`
	VerifyHostname       OptionalSwitch `split_words:"true" desc:"false accepts any name; the chain is still verified"`
}

// SASL holds the variables for authentication.
type SASL struct {
	Mechanism           string     `desc:"PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM"`
	Username            string     `own:"true" desc:"the user, the OAuth client ID, or the Kerberos principal with its @REALM"`
	Password            string     `own:"true" desc:"the password, or the OAuth client secret"`
	PasswordFile        string     `split_words:"true" own:"true" desc:"the same, in a file"`
	OauthTokenURL       string     `split_words:"true" desc:"the issuer's token endpoint, for client credentials"`
	OauthScopes         string     `split_words:"true" desc:"the scopes to ask for, separated by commas or spaces"`
	OauthTokenFile      string     `split_words:"true" own:"true" desc:"a file that holds a token, in place of an issuer"`
	OauthExtensions     Extensions `split_words:"true" desc:"SASL extensions, such as logicalCluster=lkc-1,identityPoolId=pool-1"`
	KerberosServiceName string     `split_words:"true" desc:"the brokers' service name (default: kafka)"`
	KerberosKeytab      string     `split_words:"true" own:"true" desc:"a keytab, in place of a password"`
	KerberosCache       string     `split_words:"true" own:"true" desc:"a ticket cache, in place of a password"`
	KerberosConfig      string     `split_words:"true" desc:"the krb5.conf (default: $KRB5_CONFIG, or /etc/krb5.conf)"`
	AwsRegion           string     `split_words:"true" desc:"the cluster's region (default: from the brokers' names, or $AWS_REGION)"`
	AwsProfile          string     `split_words:"true" own:"true" desc:"a named profile, in place of AWS's default credentials"`
	AwsRoleArn          string     `split_words:"true" own:"true" desc:"a role to assume"`
}

var mskRegion = regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`)

// Security combines the variables with the client.properties file. Variables win.
func (c Cluster) Security() (settings security.Settings, err error) {
	file, err := readClientProperties(c.ClientProperties)
	if err != nil {
		return settings, fmt.Errorf("the client properties: %w", err)
	}
	protocol := cmp.Or(strings.ToUpper(file.get("security.protocol")), "PLAINTEXT")
	if !slices.Contains([]string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}, protocol) {
		return settings, fmt.Errorf("%s: security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL", c.ClientProperties)
	}
	if mechanism := c.SASL.Mechanism; mechanism != "" || strings.HasPrefix(protocol, "SASL") {
		if settings.SASL, err = c.sasl(file); err != nil {
			return settings, err
		}
	} else if c.SASL.Username+c.SASL.Password+c.SASL.PasswordFile+c.SASL.OauthTokenFile+c.SASL.KerberosKeytab != "" {
		return settings, errors.New("there are SASL credentials, but LOOKOUT_SASL_MECHANISM is not set")
	}
	implied := strings.HasSuffix(protocol, "SSL") || c.TLS != TLS{} || settings.SASL != nil && settings.SASL.Mechanism == security.AWSIAM
	if c.TLS.Enabled.Or(implied) {
		settings.TLS = c.TLS.settings(file)
		_, err = settings.TLS.Config("") // A wrong path or password should stop start-up.
	}
	if err == nil && settings.SASL != nil {
		_, err = settings.SASL.Password.Read()
	}
	return settings, err
}

// secret prefers a file to a value, and both to the properties file.
func secret(value, file, property string) security.Secret {
	if file != "" {
		return security.Secret{File: file}
	}
	return security.Secret{Value: cmp.Or(value, property)}
}

func (t TLS) settings(file clientProperties) *security.TLS {
	algorithm, chosen := file.values["ssl.endpoint.identification.algorithm"]
	settings := &security.TLS{
		Trust: security.Store{
			Path: cmp.Or(t.CaFile, file.get("ssl.truststore.location")), PEM: file.get("ssl.truststore.certificates"),
			Password: secret(t.CaPassword, t.CaPasswordFile, file.get("ssl.truststore.password")),
		},
		Identity: security.Store{
			Path: cmp.Or(t.CertFile, file.get("ssl.keystore.location")), PEM: file.get("ssl.keystore.certificate.chain") + file.get("ssl.keystore.key"),
			Password: secret(t.KeystorePassword, t.KeystorePasswordFile, file.get("ssl.keystore.password")),
		},
		Key:         security.Store{Path: t.KeyFile},
		KeyPassword: secret(t.KeyPassword, t.KeyPasswordFile, file.get("ssl.key.password")),
		ServerName:  t.ServerName, VerifyHostname: t.VerifyHostname.Or(!chosen || algorithm != ""),
	}
	if settings.Identity.Empty() {
		settings.Identity = settings.Key // It then fails, for want of a certificate.
	}
	return settings
}

func (c Cluster) sasl(file clientProperties) (*security.SASL, error) {
	v, jaas := c.SASL, file.jaas
	s := &security.SASL{
		Mechanism: strings.ToUpper(cmp.Or(v.Mechanism, file.get("sasl.mechanism"), security.Kerberos)),
		Username:  cmp.Or(v.Username, file.get("sasl.oauthbearer.client.credentials.client.id"), jaas["username"], jaas["clientid"], jaas["oauth.client.id"], jaas["principal"]),
		Password: secret(v.Password, v.PasswordFile,
			cmp.Or(file.get("sasl.oauthbearer.client.credentials.client.secret"), jaas["password"], jaas["clientsecret"], jaas["oauth.client.secret"])),
		TokenURL:  cmp.Or(v.OauthTokenURL, file.get("sasl.oauthbearer.token.endpoint.url"), jaas["oauth.token.endpoint.uri"]),
		TokenFile: v.OauthTokenFile, Extensions: file.extensions,
		Scopes:      splitList(cmp.Or(v.OauthScopes, file.get("sasl.oauthbearer.scope"), jaas["scope"], jaas["oauth.scope"])),
		ServiceName: cmp.Or(v.KerberosServiceName, file.get("sasl.kerberos.service.name"), jaas["servicename"], "kafka"),
		Keytab:      cmp.Or(v.KerberosKeytab, jaas["keytab"]), TicketCache: cmp.Or(v.KerberosCache, jaas["ticketcache"]),
		KerberosConfig: cmp.Or(v.KerberosConfig, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		AWSProfile:     cmp.Or(v.AwsProfile, jaas["awsprofilename"]), AWSRole: cmp.Or(v.AwsRoleArn, jaas["awsrolearn"]),
	}
	maps.Copy(s.Extensions, v.OauthExtensions)
	if path, isFile := strings.CutPrefix(s.TokenURL, "file:"); isFile && s.TokenFile == "" {
		s.TokenFile = filepath.Clean(path)
	}
	if s.TicketCache == "" && strings.EqualFold(jaas["useticketcache"], "true") {
		s.TicketCache = strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	}
	if match := mskRegion.FindStringSubmatch(c.Brokers.String()); match != nil {
		s.AWSRegion = match[1]
	}
	s.AWSRegion = cmp.Or(v.AwsRegion, s.AWSRegion, os.Getenv("AWS_REGION"))
	if file.usesIAM && s.Mechanism == security.OAuthBearer && v.Mechanism == "" {
		s.Mechanism = security.AWSIAM
	}
	return s, checkSASL(s)
}

func checkSASL(s *security.SASL) error {
	hasLogin := s.Username != "" && !s.Password.Empty()
	var complete bool
	var needs string
	switch s.Mechanism {
	case security.Plain, security.Scram256, security.Scram512:
		complete, needs = hasLogin, "LOOKOUT_SASL_USERNAME and LOOKOUT_SASL_PASSWORD"
	case security.OAuthBearer:
		complete = s.TokenFile != "" || hasLogin && new(URL).Set(s.TokenURL) == nil
		needs = "LOOKOUT_SASL_OAUTH_TOKEN_FILE, or an http(s) LOOKOUT_SASL_OAUTH_TOKEN_URL with the client as LOOKOUT_SASL_USERNAME and LOOKOUT_SASL_PASSWORD"
	case security.Kerberos:
		complete = strings.Contains(s.Username, "@") && (hasLogin || s.Keytab+s.TicketCache != "")
		needs = "the principal with its @REALM as LOOKOUT_SASL_USERNAME, and a keytab, a ticket cache or a password"
	case security.AWSIAM:
		complete, needs = s.AWSRegion != "", "LOOKOUT_SASL_AWS_REGION"
	default:
		return errors.New("the SASL mechanism must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM")
	}
	if !complete {
		return fmt.Errorf("SASL %s needs %s, or the same in sasl.jaas.config", s.Mechanism, needs)
	}
	return nil
}
