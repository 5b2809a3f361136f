package security

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"slices"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

func openJKS(data []byte, role storeRole, password, keyPassword string) (contents, error) {
	store := keystore.New(keystore.WithOrderedAliases())
	err := store.Load(bytes.NewReader(data), []byte(password))

	// Java reads a trust store without its password, which only guards a checksum.
	readWithoutPassword := password == "" && len(store.Aliases()) > 0
	if err != nil && !readWithoutPassword {
		return contents{}, fmt.Errorf("the JKS store cannot be opened; is its password right? %w", err)
	}

	if role == asKeyStore {
		return firstKeyInJKS(store, keyPassword)
	}
	return trustedInJKS(store)
}

func trustedInJKS(store keystore.KeyStore) (contents, error) {
	var found contents
	for _, alias := range store.Aliases() {
		if !store.IsTrustedCertificateEntry(alias) {
			continue
		}

		entry, err := store.GetTrustedCertificateEntry(alias)
		if err != nil {
			return contents{}, err
		}
		if err := found.addCertificate(entry.Certificate.Content); err != nil {
			return contents{}, err
		}
	}
	return found, nil
}

// firstKeyInJKS returns the first private key with its chain, or nothing if the store has no key.
func firstKeyInJKS(store keystore.KeyStore, keyPassword string) (contents, error) {
	aliases := store.Aliases()
	first := slices.IndexFunc(aliases, store.IsPrivateKeyEntry)
	if first < 0 {
		return contents{}, nil
	}

	entry, err := store.GetPrivateKeyEntry(aliases[first], []byte(keyPassword))
	if err != nil {
		return contents{}, unreadableKey(err)
	}
	key, err := x509.ParsePKCS8PrivateKey(entry.PrivateKey)
	if err != nil {
		return contents{}, err
	}

	found := contents{key: key}
	for _, certificate := range entry.CertificateChain {
		if err := found.addCertificate(certificate.Content); err != nil {
			return contents{}, err
		}
	}
	return found, nil
}

func openPKCS12(data []byte, role storeRole, password string) (contents, error) {
	if role == asTrustStore {
		trusted, err := pkcs12.DecodeTrustStore(data, password)
		if err == nil {
			return contents{certificates: trusted}, nil
		}
		// Java lets a key store serve as the trust store, so try it as one.
	}

	key, leaf, issuers, err := pkcs12.DecodeChain(data, password)
	if err != nil {
		const problem = "it is not PEM or JKS, and cannot be opened as PKCS12"
		return contents{}, fmt.Errorf("%s; is its password right? %w", problem, err)
	}
	chain := append([]*x509.Certificate{leaf}, issuers...)
	return contents{certificates: chain, key: key}, nil
}
