package harness

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Realm is the test KDC's.
const Realm = "LOOKOUT.TEST"

const krb5Conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  udp_preference_limit = 1
[domain_realm]
  localhost = %[1]s
[realms]
  %[1]s = {
    kdc = %[2]s
    kdc_listen = %[2]s
    kdc_tcp_listen = %[2]s
    database_name = %[3]s/principals
    key_stash_file = %[3]s/stash
  }
`

// StartKDC runs MIT's KDC, and returns its krb5.conf and a keytab that holds these principals.
func StartKDC(t testing.TB, principals ...string) (string, string) {
	t.Helper()
	dir := t.TempDir()
	address := FreeAddress()
	config := WriteFile(t, "krb5.conf", fmt.Sprintf(krb5Conf, Realm, address, dir))
	keytab := filepath.Join(dir, "keytab")

	MustRun(t, kerberosTool(config, "kdb5_util", "create", "-s", "-P", "master"))
	for _, principal := range principals {
		MustRun(t, kerberosTool(config, "kadmin.local", "-p", "admin", "addprinc", "-randkey", principal))
		MustRun(t, kerberosTool(config, "kadmin.local", "-p", "admin", "ktadd", "-k", keytab, principal))
	}

	Start(t, "the KDC", kerberosTool(config, "krb5kdc", "-n"))
	Retry(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return config, keytab
}

func kerberosTool(config, name string, args ...string) *exec.Cmd {
	// Only root has /usr/sbin in its path.
	if _, err := exec.LookPath(name); err != nil {
		name = "/usr/sbin/" + name
	}
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+config, "KRB5_KDC_PROFILE="+config)
	return cmd
}
