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
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// shell runs a script that must succeed, and returns its standard output. $REPO is the repository.
func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "REPO="+harness.Path("."))
	cmd.Env = append(cmd.Env, env...)
	return harness.MustRun(t, cmd)
}

// requireMainJob takes a way to run an installed program with some variables, and returns its address.
func requireMainJob(t *testing.T, command func(env []string) *exec.Cmd) string {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	createOffsetsTopic(sim, simulator.Spread(50, 1, 1, 0))
	sim.CreateTopic("orders", replicated(1), nil)
	sim.Produce("orders", 0, 10)
	sim.Commit("billing", "orders", 0, 4)

	daemon := &harness.Daemon{Address: harness.FreeAddress(), MetricsPath: "/metrics"}
	env := []string{"LOOKOUT_BROKERS=" + sim.Bootstrap(), "LOOKOUT_LISTEN_ADDRESS=" + daemon.Address}
	daemon.Process = harness.Start(t, "the installed program", command(env))
	t.Cleanup(func() { daemon.Stop(t) })

	harness.Until(t, "its page shows the risk", func() bool {
		page, _ := harness.Get(daemon.URL("/"))
		return strings.Contains(page, "KafkaInternalTopicLowReplication")
	})
	daemon.Await(t, `kafka_broker_loss_offline_partitions{broker="1"} 50`)
	assert.Contains(t, daemon.Get(t, "/runbooks/KafkaInternalTopicLowReplication"), "Do not delete")
	return daemon.Address
}

// requireServiceKeepsState runs an installed program as systemd would: without a home, and with a state directory
// that is a link, as a dynamic user's is.
func requireServiceKeepsState(t *testing.T, path string) {
	state := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.Symlink(t.TempDir(), state))
	requireMainJob(t, func(env []string) *exec.Cmd {
		return &exec.Cmd{Path: path, Dir: "/", Env: append(env, "STATE_DIRECTORY="+state)}
	})

	awaitSavedPosition(t, func() *exec.Cmd {
		return &exec.Cmd{Path: path, Args: []string{path, "offsets"}, Env: []string{"LOOKOUT_STATE_DIR=" + state}}
	})
}

// awaitSavedPosition runs the offsets command until it gives the commit that requireMainJob made.
func awaitSavedPosition(t *testing.T, offsets func() *exec.Cmd) {
	harness.Retry(t, func() error {
		result := harness.Run(t, offsets())
		if result.Stdout != "billing,orders,0,4\n" {
			return fmt.Errorf("offsets gave %q: %s", result.Stdout, result.Stderr)
		}
		return nil
	})
}

func TestRealArchive(t *testing.T) {
	const buildAndUnpack = `
		"$REPO/scripts/dist" v1.2.3 . $PLATFORM
		shasum --quiet -c SHA256SUMS
		tar -xzf *.tar.gz --strip-components=1
		./kafka-lookout version`
	dir := t.TempDir()
	version := shell(t, dir, buildAndUnpack, "PLATFORM="+runtime.GOOS+"/"+runtime.GOARCH)
	assert.Equal(t, "kafka-lookout v1.2.3\n", version)
	requireServiceKeepsState(t, filepath.Join(dir, "kafka-lookout"))

	const checkUnit = `
		sed "s|/usr/local/bin|$PWD|g" deploy/systemd/kafka-lookout.service > kafka-lookout.service
		chmod 644 kafka-lookout.service
		systemd-analyze verify ./kafka-lookout.service 2>&1
		systemd-analyze security --offline=true --threshold=20 ./kafka-lookout.service | tail -n 1`
	assert.Regexp(t, `^[^\n]*Overall exposure level[^\n]*\n$`, shell(t, dir, checkUnit))
}

// The go command takes a git URL only for a module path that it can look up, so a clone is served as a module proxy.
func TestRealGoInstall(t *testing.T) {
	const modulePath = "example.com/kafka-lookout"
	dir := t.TempDir()
	version := "v0.0.0-test" + strings.ToLower(rand.Text())
	versionsDir := filepath.Join(dir, "proxy", modulePath, "@v")
	env := []string{"MODULE=" + modulePath, "VERSION=" + version, "VERSIONS=" + versionsDir}

	const publish = `
		git clone --quiet "file://$REPO" clone
		mkdir -p "$VERSIONS"
		cp clone/go.mod "$VERSIONS/$VERSION.mod"
		echo $VERSION > "$VERSIONS/list"
		echo "{\"Version\":\"$VERSION\"}" > "$VERSIONS/$VERSION.info"`
	shell(t, dir, publish, env...)
	archive, err := os.Create(filepath.Join(versionsDir, version+".zip"))
	require.NoError(t, err)
	release := module.Version{Path: modulePath, Version: version}
	require.NoError(t, zip.CreateFromDir(archive, release, filepath.Join(dir, "clone")))
	require.NoError(t, archive.Close())

	const install = `
		export GOBIN=$PWD GONOSUMDB=example.com GOPROXY="file://$PWD/proxy,$(go env GOPROXY)"
		go install $MODULE/cmd/kafka-lookout@$VERSION
		cached=$(go env GOMODCACHE)/$MODULE@$VERSION
		chmod -R u+w "$cached"
		rm -r "$cached"`
	shell(t, dir, install, env...)
	assert.Contains(t, shell(t, dir, "./kafka-lookout version"), version)
	requireServiceKeepsState(t, filepath.Join(dir, "kafka-lookout"))
}

// A stand-in for the golang image holds a shell, mkdir and the authorities. Go and its caches are mounted.
const buildImage = `
	base=$($BUILDAH from scratch)
	libraries=$(ldd /bin/sh /bin/mkdir | grep -o '/[^ ]* (' | tr -d '(' | sort -u)
	for file in /bin/sh /bin/mkdir $libraries /etc/ssl/certs/ca-certificates.crt; do
		$BUILDAH copy --quiet $base "$(realpath $file)" $file >/dev/null
	done
	goroot=$(go env GOROOT)
	$BUILDAH config --env PATH=$goroot/bin:/bin --env GOCACHE=/cache --env GOMODCACHE=/modules \
		--env GOPROXY=off --env GOTMPDIR=/cache $base
	$BUILDAH commit --quiet $base localhost/golang >/dev/null

	$BUILDAH build --quiet --isolation chroot --pull-never --format docker --tag lookout \
		--build-arg GO_IMAGE=localhost/golang --build-arg VERSION=v1.2.3 \
		-v $goroot:$goroot:ro -v $(go env GOCACHE):/cache -v $(go env GOMODCACHE):/modules:ro "$REPO" >/dev/null

	$BUILDAH from --name running --pull-never lookout
	$BUILDAH inspect --type image --format '{{.Docker.Config.User}} {{.Docker.Config.Healthcheck.Test}}' lookout
	ls $($BUILDAH mount running)/etc/ssl/certs
	stat -c 'state %u:%g %a' $($BUILDAH mount running)/var/lib/kafka-lookout`

func TestRealImage(t *testing.T) {
	dir := t.TempDir()
	storage := []string{"--storage-driver=vfs", "--root=" + dir + "/storage", "--runroot=" + dir + "/run"}
	image := shell(t, dir, buildImage, "BUILDAH=buildah "+strings.Join(storage, " "))
	assert.Regexp(t, `65534:65534 \[CMD /kafka-lookout healthcheck\]\s*ca-certificates.crt`, image)
	assert.Contains(t, image, "state 65534:65534 700")

	inImage := func(env []string, args ...string) *exec.Cmd {
		run := []string{"run", "--isolation=chroot"}
		for _, variable := range env {
			run = append(run, "--env="+variable)
		}
		run = append(run, "running", "/kafka-lookout")
		return exec.Command("buildah", slices.Concat(storage, run, args)...)
	}
	address := requireMainJob(t, func(env []string) *exec.Cmd { return inImage(env) })
	harness.MustRun(t, inImage([]string{"LOOKOUT_LISTEN_ADDRESS=" + address}, "healthcheck"))
	awaitSavedPosition(t, func() *exec.Cmd { return inImage(nil, "offsets") })
}

// No engine runs in the tests, so the file is checked for what would go wrong first.
func TestRealComposeFile(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Ports       []string
			Volumes     []string
			Environment map[string]string
		}
		Volumes map[string]struct{}
	}
	text := harness.ReadFile(t, harness.Path("deploy/compose/compose.yml"))
	require.NoError(t, yaml.Unmarshal([]byte(text), &compose))

	for _, service := range compose.Services {
		for _, port := range service.Ports {
			assert.Regexp(t, `^127\.0\.0\.1:`, port)
		}
		for _, volume := range service.Volumes {
			source, _, _ := strings.Cut(volume, ":")
			if _, isNamed := compose.Volumes[source]; isNamed {
				continue
			}
			_, err := os.Stat(harness.Path("deploy/compose/" + source))
			assert.NoError(t, err)
		}
	}

	_, state, _ := strings.Cut(compose.Services["lookout"].Volumes[0], ":")
	assert.Contains(t, harness.ReadFile(t, harness.Path("Dockerfile")), "STATE_DIRECTORY="+state+"\n")

	var env []string
	for name, value := range compose.Services["lookout"].Environment {
		env = append(env, fmt.Sprint(name, "=", value))
	}
	assert.Contains(t, harness.MustRun(t, harness.Command(env, "rules")), "runbook_url")
}
