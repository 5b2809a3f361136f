package security

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"strings"

	"github.com/youmark/pkcs8"
)

func openPEM(data []byte, role storeRole, keyPassword string) (contents, error) {
	var found contents
	for {
		block, rest := pem.Decode(data)
		if block == nil {
			return found, nil
		}
		data = rest

		switch {
		case block.Type == "CERTIFICATE":
			if err := found.addCertificate(block.Bytes); err != nil {
				return contents{}, err
			}
		case role == asKeyStore && strings.HasSuffix(block.Type, "PRIVATE KEY"):
			key, err := parseKey(block, []byte(keyPassword))
			if err != nil {
				return contents{}, unreadableKey(err)
			}
			found.key = key
		}
	}
}

//nolint:staticcheck // OpenSSL's old key encryption is deprecated, but many keys still use it.
func parseKey(block *pem.Block, password []byte) (crypto.PrivateKey, error) {
	der := block.Bytes
	if x509.IsEncryptedPEMBlock(block) {
		decrypted, err := x509.DecryptPEMBlock(block, password)
		if err != nil {
			return nil, err
		}
		der = decrypted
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
