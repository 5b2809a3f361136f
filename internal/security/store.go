package security

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"example.com/kafka-lookout/internal/textfile"
)

const jksMagic = "\xfe\xed\xfe\xed"

// A .properties value loses its line breaks, which PEM needs around these.
var pemBoundary = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z ]+-----)\s*`)

// Store is certificates and perhaps a key: a PEM, JKS or PKCS12 file, or PEM text.
type Store struct {
	Path, PEM string
	Password  Secret
}

type contents struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

// Empty reports whether there is nothing to open.
func (s Store) Empty() bool { return s.Path == "" && s.PEM == "" }

func (s Store) String() string { return cmp.Or(s.Path, "the properties file") }

// open goes by the content, as Java does: keytool writes PKCS12 into files named .jks.
func (s Store) open(keySecret Secret, wantKey bool) (contents, error) {
	password, err := s.Password.Read()
	keyPassword, keyErr := keySecret.Read()
	data := []byte(pemBoundary.ReplaceAllString(s.PEM, "\n$1\n"))
	if err == nil && s.Path != "" {
		data, err = textfile.Read(s.Path)
	}
	switch err := cmp.Or(err, keyErr); {
	case err != nil:
		return contents{}, err
	case bytes.HasPrefix(data, []byte(jksMagic)):
		return openJKS(data, password, cmp.Or(keyPassword, password), wantKey)
	case bytes.Contains(data, []byte("-----BEGIN ")):
		return openPEM(data, cmp.Or(keyPassword, password), wantKey)
	default:
		return openPKCS12(data, cmp.Or(password, keyPassword), wantKey)
	}
}

func openPEM(data []byte, password string, wantKey bool) (c contents, err error) {
	for block, rest := pem.Decode(data); block != nil && err == nil; block, rest = pem.Decode(rest) {
		switch {
		case block.Type == "CERTIFICATE":
			err = c.add(block.Bytes)
		case wantKey && strings.HasSuffix(block.Type, "PRIVATE KEY"):
			if c.key, err = parseKey(block, []byte(password)); err != nil {
				err = fmt.Errorf("its private key cannot be read; is the key password right? %w", err)
			}
		}
	}
	return c, err
}

//nolint:staticcheck // OpenSSL's old key encryption is deprecated, and still what many have.
func parseKey(block *pem.Block, password []byte) (key crypto.PrivateKey, err error) {
	der := block.Bytes
	if x509.IsEncryptedPEMBlock(block) {
		if der, err = x509.DecryptPEMBlock(block, password); err != nil {
			return nil, err
		}
	}
	switch block.Type {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(der)
	case "ENCRYPTED PRIVATE KEY":
		return pkcs8.ParsePKCS8PrivateKey(der, password)
	default:
		return x509.ParsePKCS8PrivateKey(der)
	}
}

func openJKS(data []byte, password, keyPassword string, wantKey bool) (c contents, err error) {
	store := keystore.New(keystore.WithOrderedAliases())
	// Java reads a trust store without its password, which only guards a checksum.
	if err := store.Load(bytes.NewReader(data), []byte(password)); err != nil && (password != "" || len(store.Aliases()) == 0) {
		return c, fmt.Errorf("the JKS store cannot be opened; is its password right? %w", err)
	}
	for _, alias := range store.Aliases() {
		if trusted, err := store.GetTrustedCertificateEntry(alias); err == nil && !wantKey {
			if err := c.add(trusted.Certificate.Content); err != nil {
				return c, err
			}
		}
		if wantKey && store.IsPrivateKeyEntry(alias) {
			entry, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword))
			if err != nil {
				return c, fmt.Errorf("its private key cannot be read; is the key password right? %w", err)
			}
			c.key, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
			for _, certificate := range entry.CertificateChain {
				err = errors.Join(err, c.add(certificate.Content))
			}
			return c, err
		}
	}
	return c, nil
}

func openPKCS12(data []byte, password string, wantKey bool) (c contents, err error) {
	if wantKey {
		var leaf *x509.Certificate
		c.key, leaf, c.certificates, err = pkcs12.DecodeChain(data, password)
		c.certificates = append([]*x509.Certificate{leaf}, c.certificates...)
	} else if c.certificates, err = pkcs12.DecodeTrustStore(data, password); err != nil {
		return openPKCS12(data, password, true) // Java lets a key store serve as the trust store.
	}
	if err != nil {
		return contents{}, fmt.Errorf("it is not PEM or JKS, and cannot be opened as PKCS12; is its password right? %w", err)
	}
	return c, nil
}

func (c *contents) add(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	c.certificates = append(c.certificates, certificate)
	return err
}
