package harness

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

var logDirsSetting = regexp.MustCompile(`(?m)^log\.dirs=(.*)$`)

// ConfigFile returns the path of a node's server.properties.
func (k *Kafka) ConfigFile(id int32) string { return k.nodes[id].configFile }

// ReplaceDisk gives a dead broker an empty, newly formatted log directory.
func (k *Kafka) ReplaceDisk(id int32) {
	k.t.Helper()
	configFile := k.ConfigFile(id)
	dir := logDirsSetting.FindStringSubmatch(ReadFile(k.t, configFile))[1]
	require.True(k.t, filepath.IsAbs(dir), dir)
	require.NoError(k.t, os.RemoveAll(dir))

	MustRun(k.t, k.Release.Java(k.t, "", "kafka.tools.StorageTool", "format", "-t", clusterID, "-c", configFile))
}

// StartMove starts a reassignment without a throttle, and does not wait for it.
func (k *Kafka) StartMove(topic string, partition int32, target []int32) {
	k.t.Helper()
	k.alterAssignments(kadm.AlterPartitionAssignmentsReq{topic: {partition: target}})
}
