package config

import "example.com/kafka-lookout/internal/security"

// TLS holds the variables for encryption.
type TLS struct {
	Enabled OptionalSwitch `desc:"connect with TLS; any other TLS variable implies it"`

	CaFile         Text     `split_words:"true" desc:"trusted certificates, as PEM, JKS or PKCS12 (default: the system's)"`
	CaPassword     Password `split_words:"true" desc:"the password of that store"`
	CaPasswordFile Text     `split_words:"true" desc:"the same, in a file"`

	CertFile Text `split_words:"true" own:"true" desc:"our certificate for mutual TLS, as PEM, JKS or PKCS12"`
	KeyFile  Text `split_words:"true" own:"true" desc:"its PEM key, if that is in another file"`

	KeystorePassword     Password `split_words:"true" own:"true" desc:"the password of that store"`
	KeystorePasswordFile Text     `split_words:"true" own:"true" desc:"the same, in a file"`
	KeyPassword          Password `split_words:"true" own:"true" desc:"the password of the key"`
	KeyPasswordFile      Text     `split_words:"true" own:"true" desc:"the same, in a file"`

	ServerName     Text           `split_words:"true" desc:"the name to expect in the brokers' certificates (default: each one's host)"`
	VerifyHostname OptionalSwitch `split_words:"true" desc:"false accepts any name; the chain is still verified"`
}

// settings combines the variables with the client.properties file.
func (t TLS) settings(file clientProperties) *security.TLS {
	trust := security.Store{
		Path:     t.CaFile.or(file.get("ssl.truststore.location")),
		PEM:      file.get("ssl.truststore.certificates"),
		Password: secret(t.CaPasswordFile, t.CaPassword, file.get("ssl.truststore.password")),
	}
	identity := security.Store{
		Path:     t.CertFile.or(file.get("ssl.keystore.location")),
		PEM:      file.get("ssl.keystore.certificate.chain") + file.get("ssl.keystore.key"),
		Password: secret(t.KeystorePasswordFile, t.KeystorePassword, file.get("ssl.keystore.password")),
	}
	key := security.Store{Path: string(t.KeyFile)}

	// The key's file may hold the certificate too. If not, opening it reports that one is missing.
	if identity.Empty() {
		identity = key
	}

	return &security.TLS{
		Trust:          trust,
		Identity:       identity,
		Key:            key,
		KeyPassword:    secret(t.KeyPasswordFile, t.KeyPassword, file.get("ssl.key.password")),
		ServerName:     string(t.ServerName),
		VerifyHostname: t.VerifyHostname.Or(file.verifiesHostname()),
	}
}
