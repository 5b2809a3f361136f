//go:build e2e

package test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	modules "golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), append(env, "REPO="+harness.Path("."))...)
	return harness.MustRun(t, cmd)
}

// requireMainJob takes a way to run an installed program with some variables.
func requireMainJob(t *testing.T, command func(env []string) *exec.Cmd) (address string) {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	createOffsetsTopic(sim, simulator.Spread(50, 1, 1, 0))
	daemon := &harness.Daemon{Address: harness.FreeAddress(), MetricsPath: "/metrics"}
	daemon.Process = harness.Start(t, "the installed program", command([]string{"LOOKOUT_BROKERS=" + sim.Bootstrap(), "LOOKOUT_LISTEN_ADDRESS=" + daemon.Address}))
	t.Cleanup(func() { daemon.Stop(t) })
	harness.Until(t, "its page shows the risk", func() bool {
		page, _ := harness.Get(daemon.URL("/"))
		return strings.Contains(page, "KafkaInternalTopicLowReplication")
	})
	daemon.Await(t, `kafka_broker_loss_offline_partitions{broker="1"} 50`)
	assert.Contains(t, daemon.Get(t, "/runbooks/KafkaInternalTopicLowReplication"), "Do not delete")
	return daemon.Address
}

func installedAt(path string) func([]string) *exec.Cmd {
	return func(env []string) *exec.Cmd { return &exec.Cmd{Path: path, Dir: "/", Env: env} }
}

func TestRealArchive(t *testing.T) {
	dir := t.TempDir()
	version := shell(t, dir, `"$REPO/scripts/dist" v1.2.3 . $PLATFORM; shasum --quiet -c SHA256SUMS; tar -xzf *.tar.gz --strip-components=1; ./kafka-lookout version`,
		"PLATFORM="+runtime.GOOS+"/"+runtime.GOARCH)
	assert.Equal(t, "kafka-lookout v1.2.3\n", version)
	requireMainJob(t, installedAt(filepath.Join(dir, "kafka-lookout")))

	unit := strings.ReplaceAll(harness.ReadFile(t, filepath.Join(dir, "deploy/systemd/kafka-lookout.service")), "/usr/local/bin", dir)
	checked := shell(t, filepath.Dir(harness.WriteFile(t, "kafka-lookout.service", unit)),
		`chmod 644 *.service; systemd-analyze verify ./*.service 2>&1; systemd-analyze security --offline=true --threshold=20 ./*.service | tail -n 1`)
	assert.Regexp(t, `^[^\n]*Overall exposure level[^\n]*\n$`, checked)
}

// The go command takes a git URL only for a module path that it can look up, so a clone is served as a module proxy.
func TestRealGoInstall(t *testing.T) {
	const module = "example.com/kafka-lookout"
	dir := t.TempDir()
	version := "v0.0.0-test" + strings.ToLower(rand.Text())
	versions := filepath.Join(dir, "proxy", module, "@v")
	shell(t, dir, `git clone --quiet "file://$REPO" clone; mkdir -p "$V"; cp clone/go.mod "$V/$VERSION.mod"; echo $VERSION > "$V/list"
		echo "{\"Version\":\"$VERSION\"}" > "$V/$VERSION.info"`, "V="+versions, "VERSION="+version)
	archive, err := os.Create(filepath.Join(versions, version+".zip"))
	require.NoError(t, err)
	require.NoError(t, zip.CreateFromDir(archive, modules.Version{Path: module, Version: version}, filepath.Join(dir, "clone")))
	require.NoError(t, archive.Close())
	shell(t, dir, `GOBIN=$PWD GONOSUMDB=example.com GOPROXY="file://$PWD/proxy,$(go env GOPROXY)" go install `+module+"/cmd/kafka-lookout@"+version+`
		cached=$(go env GOMODCACHE)/`+module+"@"+version+`; chmod -R u+w "$cached"; rm -r "$cached"`)
	assert.Contains(t, shell(t, dir, "./kafka-lookout version"), version)
	requireMainJob(t, installedAt(filepath.Join(dir, "kafka-lookout")))
}

// A stand-in for the golang image holds a shell and the authorities. Go and its caches are mounted.
func TestRealImage(t *testing.T) {
	dir := t.TempDir()
	buildah := []string{"buildah", "--storage-driver=vfs", "--root=" + dir + "/storage", "--runroot=" + dir + "/run"}
	image := shell(t, dir, `
		base=$($BUILDAH from scratch)
		for file in /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt; do $BUILDAH copy --quiet $base "$(realpath $file)" $file >/dev/null; done
		$BUILDAH config --env PATH=$(go env GOROOT)/bin --env GOCACHE=/cache --env GOMODCACHE=/modules --env GOPROXY=off --env GOTMPDIR=/cache $base
		$BUILDAH commit --quiet $base localhost/golang >/dev/null
		$BUILDAH build --quiet --isolation chroot --pull-never --format docker --tag lookout --build-arg GO_IMAGE=localhost/golang --build-arg VERSION=v1.2.3 \
			-v $(go env GOROOT):$(go env GOROOT):ro -v $(go env GOCACHE):/cache -v $(go env GOMODCACHE):/modules:ro "$REPO" >/dev/null
		$BUILDAH from --name running --pull-never lookout
		$BUILDAH inspect --type image --format '{{.Docker.Config.User}} {{.Docker.Config.Healthcheck.Test}}' lookout
		ls $($BUILDAH mount running)/etc/ssl/certs`, "BUILDAH="+strings.Join(buildah, " "))
	assert.Regexp(t, `65534:65534 \[CMD /kafka-lookout healthcheck\]\s*ca-certificates.crt`, image)

	inImage := func(env []string, args ...string) *exec.Cmd {
		command := append(slices.Clone(buildah[1:]), "run", "--isolation=chroot")
		for _, variable := range env {
			command = append(command, "--env="+variable)
		}
		return exec.Command(buildah[0], slices.Concat(command, []string{"running", "/kafka-lookout"}, args)...)
	}
	address := requireMainJob(t, func(env []string) *exec.Cmd { return inImage(env) })
	harness.MustRun(t, inImage([]string{"LOOKOUT_LISTEN_ADDRESS=" + address}, "healthcheck"))
}

// No engine runs in the tests, so the file is checked for what would go wrong first.
func TestRealComposeFile(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Ports, Volumes []string
			Environment    map[string]string
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(harness.ReadFile(t, harness.Path("deploy/compose/compose.yml"))), &compose))
	for _, service := range compose.Services {
		for _, port := range service.Ports {
			assert.Regexp(t, `^127\.0\.0\.1:`, port)
		}
		for _, volume := range service.Volumes {
			_, err := os.Stat(harness.Path("deploy/compose/" + strings.Split(volume, ":")[0]))
			assert.NoError(t, err)
		}
	}
	var env []string
	for name, value := range compose.Services["lookout"].Environment {
		env = append(env, fmt.Sprint(name, "=", value))
	}
	assert.Contains(t, harness.MustRun(t, harness.Command(env, "rules")), "runbook_url")
}
