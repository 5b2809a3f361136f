package security

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"fmt"
	"regexp"

	"example.com/kafka-lookout/internal/textfile"
)

const jksMagic = "\xfe\xed\xfe\xed"

// A .properties value loses its line breaks, which PEM needs around these.
var pemBoundary = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z ]+-----)\s*`)

// Store is certificates and perhaps a key: a PEM, JKS or PKCS12 file, or PEM text.
type Store struct {
	Path     string
	PEM      string
	Password Secret
}

// Empty reports whether there is nothing to open.
func (s Store) Empty() bool {
	return s.Path == "" && s.PEM == ""
}

// String names the store in an error.
func (s Store) String() string {
	return cmp.Or(s.Path, "the properties file")
}

// storeRole says what is wanted from a store. One file may serve in both roles.
type storeRole int

const (
	asTrustStore storeRole = iota // The certificates to trust.
	asKeyStore                    // A private key and its chain.
)

// open tells the format by the content, as Java does: keytool writes PKCS12 into files named .jks.
func (s Store) open(role storeRole, keySecret Secret) (contents, error) {
	password, err := s.Password.Read()
	if err != nil {
		return contents{}, err
	}
	data, err := s.read()
	if err != nil {
		return contents{}, err
	}
	keyPassword, err := keySecret.Read()
	if err != nil {
		return contents{}, err
	}

	switch {
	case bytes.HasPrefix(data, []byte(jksMagic)):
		return openJKS(data, role, password, cmp.Or(keyPassword, password))
	case bytes.Contains(data, []byte("-----BEGIN ")):
		return openPEM(data, role, cmp.Or(keyPassword, password))
	default:
		return openPKCS12(data, role, cmp.Or(password, keyPassword))
	}
}

func (s Store) read() ([]byte, error) {
	if s.Path != "" {
		return textfile.Read(s.Path)
	}
	return []byte(pemBoundary.ReplaceAllString(s.PEM, "\n$1\n")), nil
}

// contents is what an opened store holds.
type contents struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

func (c *contents) addCertificate(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return err
	}
	c.certificates = append(c.certificates, certificate)
	return nil
}

func unreadableKey(err error) error {
	return fmt.Errorf("its private key cannot be read; is the key password right? %w", err)
}
