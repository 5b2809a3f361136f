package harness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/semver"
)

// Release is a version of Apache Kafka.
type Release string

// Latest is the release that tests run on unless they name another.
const Latest Release = "4.4.0"

const toolsPackage = "org.apache.kafka.tools."

// defaultJVMFlags favour a quick start and a small footprint.
const defaultJVMFlags = "-Xms128m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"

// AtLeast compares with a release such as "3.7".
func (r Release) AtLeast(other string) bool { return semver.Compare("v"+string(r), "v"+other) >= 0 }

func (r Release) artifacts() []string {
	artifacts := []string{"org.slf4j:slf4j-simple:1.7.36", "org.apache.kafka:kafka-tools:" + string(r)}
	if !r.AtLeast("2.4") {
		// Its own ZooKeeper does not run on Java 17.
		return append(artifacts, "org.apache.zookeeper:zookeeper:3.5.9", "org.apache.kafka:kafka_2.12:"+string(r))
	}
	if r.AtLeast("4.2") {
		artifacts = append(artifacts, "org.apache.kafka:kafka-streams:"+string(r))
	}
	return append(artifacts, "org.apache.kafka:kafka_2.13:"+string(r))
}

// classPath fetches the release's jars with Maven, once for each user.
func (r Release) classPath(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)

	dir := filepath.Join(cache, "kafka-lookout", "kafka-"+string(r))
	if _, err := os.Stat(dir); err != nil {
		r.fetchJars(t, dir)
	}
	return filepath.Join(dir, "*")
}

// fetchJars renames the directory last, so that an interrupted download is not taken for a whole one.
func (r Release) fetchJars(t testing.TB, dir string) {
	t.Helper()
	partial := dir + ".partial"
	MustRun(t, exec.Command(
		"mvn", "--batch-mode", "--quiet",
		"--file", WriteFile(t, "pom.xml", r.pom()),
		"dependency:copy-dependencies",
		"-DexcludeArtifactIds=slf4j-log4j12,slf4j-reload4j,rocksdbjni",
		"-DoutputDirectory="+partial,
	))
	require.NoError(t, os.Rename(partial, dir))
}

func (r Release) pom() string {
	const project = `<project>
<modelVersion>4.0.0</modelVersion>
<groupId>test</groupId><artifactId>kafka</artifactId><version>1</version>
<dependencies>%s</dependencies>
</project>`
	const dependency = "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"

	var dependencies strings.Builder
	for _, artifact := range r.artifacts() {
		parts := strings.Split(artifact, ":")
		fmt.Fprintf(&dependencies, dependency, parts[0], parts[1], parts[2])
	}
	return fmt.Sprintf(project, dependencies.String())
}

// Java returns a command that runs a class, or a source file, with the release's jars.
// Any flags replace the default heap and collector flags.
func (r Release) Java(t testing.TB, flags string, mainAndArgs ...string) *exec.Cmd {
	t.Helper()
	chosenFlags := strings.Fields(cmp.Or(flags, defaultJVMFlags))
	commonFlags := []string{
		"-XX:+UnlockDiagnosticVMOptions",
		"-XX:-PrintWarnings",
		"-XX:-BytecodeVerificationRemote",
		"-XX:-UsePerfData",
		"-Dfile.encoding=UTF-8",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", r.classPath(t),
	}
	return exec.Command("java", slices.Concat(chosenFlags, commonFlags, mainAndArgs)...)
}

// Scripts returns a directory with Kafka's scripts, as a distribution names them.
func (r Release) Scripts(t testing.TB) string {
	t.Helper()
	classes := map[string]string{
		"kafka-console-consumer.sh":    "consumer.ConsoleConsumer",
		"kafka-get-offsets.sh":         "GetOffsetShell",
		"kafka-groups.sh":              "GroupsCommand",
		"kafka-share-groups.sh":        "consumer.group.ShareGroupCommand",
		"kafka-streams-groups.sh":      "streams.StreamsGroupCommand",
		"kafka-transactions.sh":        "TransactionsCommand",
		"kafka-cluster.sh":             "ClusterTool",
		"kafka-consumer-groups.sh":     "consumer.group.ConsumerGroupCommand",
		"kafka-metadata-quorum.sh":     "MetadataQuorumCommand",
		"kafka-topics.sh":              "TopicCommand",
		"kafka-configs.sh":             "ConfigCommand",
		"kafka-leader-election.sh":     "LeaderElectionCommand",
		"kafka-reassign-partitions.sh": "reassign.ReassignPartitionsCommand",
	}

	dir := t.TempDir()
	for script, class := range classes {
		r.writeScript(t, filepath.Join(dir, script), toolsPackage+class)
	}
	r.writeScript(t, filepath.Join(dir, "kafka-storage.sh"), "kafka.tools.StorageTool")
	return dir
}

// writeScript passes on KAFKA_OPTS, as Kafka's own scripts do.
func (r Release) writeScript(t testing.TB, path, class string) {
	arguments := r.Java(t, "", class).Args[1:]
	text := "#!/bin/sh\nexec java $KAFKA_OPTS '" + strings.Join(arguments, "' '") + "' \"$@\"\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
}
