package harness

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	controllerID = 100
	clusterID    = "bG9va291dC10ZXN0LWlkMQ"
)

// KafkaOptions shapes a real cluster.
type KafkaOptions struct {
	// Release defaults to Latest. Before 3.0, ZooKeeper stands in the controller's place.
	Release Release
	// Brokers defaults to 3. They are numbered from 1, and take the racks in turn.
	Brokers int
	Racks   []string
	// Combined makes every broker a controller too, in place of the one separate controller.
	Combined bool
	// Settings are lines for every node's file, and BrokerSettings for one broker's. They win over ours.
	Settings       string
	BrokerSettings func(id int32, plainAddress string) string
	// JVMFlags replaces the brokers' heap and collector flags.
	JVMFlags string
}

// Kafka is a real cluster: the brokers, and one controller unless they are combined nodes.
type Kafka struct {
	Release Release
	// Client and Admin come from another library than the daemon's, so they share none of its mistakes.
	Client *kgo.Client
	Admin  *kadm.Client

	t         testing.TB
	options   KafkaOptions
	nodes     map[int32]*node
	throttled []string
}

type node struct {
	*Process
	address string
	// controllerAddress is a combined node's second listener.
	controllerAddress string
	configFile        string
	frozen            bool
}

func (n *node) running() bool { return !n.Exited() && !n.frozen }

// StartKafka boots a cluster, and waits until every broker is listed.
func StartKafka(t testing.TB, options KafkaOptions) *Kafka {
	t.Helper()
	options.Brokers = cmp.Or(options.Brokers, 3)
	k := &Kafka{
		Release: cmp.Or(options.Release, Latest),
		t:       t,
		options: options,
		nodes:   map[int32]*node{},
	}

	nodeIDs := k.brokerIDs()
	if !options.Combined {
		nodeIDs = append([]int32{controllerID}, nodeIDs...)
	}
	for _, id := range nodeIDs {
		k.nodes[id] = &node{address: FreeAddress()}
		if options.Combined {
			k.nodes[id].controllerAddress = FreeAddress()
		}
	}
	for _, id := range nodeIDs {
		k.nodes[id].configFile = WriteFile(t, "node.properties", k.settings(id))
	}
	if k.usesKRaft() {
		k.formatStorage()
	}

	for _, id := range nodeIDs {
		k.launch(id)
	}
	k.connect()
	for _, id := range k.brokerIDs() {
		k.awaitListed(id)
	}
	return k
}

func (k *Kafka) usesKRaft() bool { return k.Release.AtLeast("3.0") }

func (k *Kafka) brokerIDs() []int32 {
	var ids []int32
	for i := range int32(k.options.Brokers) {
		ids = append(ids, i+1)
	}
	return ids
}

// formatStorage formats all nodes at once, as each takes a JVM's start.
func (k *Kafka) formatStorage() {
	var formats []*Process
	for _, n := range k.nodes {
		cmd := k.Release.Java(k.t, "", "kafka.tools.StorageTool", "format", "-t", clusterID, "-c", n.configFile)
		formats = append(formats, Start(k.t, "format", cmd))
	}

	for _, format := range formats {
		<-format.exited
		require.True(k.t, format.cmd.ProcessState.Success(), format.Output())
	}
}

func (k *Kafka) launch(id int32) {
	class := "kafka.Kafka"
	if id == controllerID && !k.usesKRaft() {
		class = "org.apache.zookeeper.server.ZooKeeperServerMain"
	}
	flags := k.options.JVMFlags
	if id == controllerID {
		flags = ""
	}

	n := k.nodes[id]
	n.Process = Start(k.t, fmt.Sprint("Kafka node ", id), k.Release.Java(k.t, flags, class, n.configFile))
}

// Address returns a broker's plain listener.
func (k *Kafka) Address(id int32) string { return k.nodes[id].address }

// PIDs returns the process IDs of all nodes.
func (k *Kafka) PIDs() []int {
	var pids []int
	for _, n := range k.nodes {
		pids = append(pids, n.PID())
	}
	return pids
}

// Bootstrap implements Stage.
func (k *Kafka) Bootstrap() string { return k.addresses(func(*node) bool { return true }) }

// Running lists only the brokers that can answer, which spares a client its time-outs.
func (k *Kafka) Running() string {
	return k.addresses((*node).running)
}

func (k *Kafka) addresses(keep func(*node) bool) string {
	var addresses []string
	for _, id := range k.brokerIDs() {
		if n := k.nodes[id]; keep(n) {
			addresses = append(addresses, n.address)
		}
	}
	return strings.Join(addresses, ",")
}

// Tool returns one of Kafka's own tools, pointed at the cluster.
func (k *Kafka) Tool(class string, args ...string) *exec.Cmd {
	connection := "--bootstrap-server"
	if strings.HasPrefix(class, "Verifiable") && !k.Release.AtLeast("2.5") {
		connection = "--broker-list"
	}
	return k.Release.Java(k.t, "", slices.Concat([]string{toolsPackage + class, connection, k.Running()}, args)...)
}

// Kill implements Stage.
func (k *Kafka) Kill(id int32) { k.nodes[id].Kill() }

// KillController implements Stage.
func (k *Kafka) KillController() { k.Kill(controllerID) }

// Shutdown implements Stage.
func (k *Kafka) Shutdown(id int32) { k.nodes[id].Stop(k.t) }

// Freeze implements Stage.
func (k *Kafka) Freeze(id int32) {
	k.nodes[id].frozen = true
	k.nodes[id].Signal(syscall.SIGSTOP)
}

// Restart implements Stage.
func (k *Kafka) Restart(id int32) {
	k.Launch(id)
	k.awaitListed(id)
}

// Launch starts or thaws a node and returns at once, as a service manager does.
func (k *Kafka) Launch(id int32) {
	if k.nodes[id].Exited() {
		k.launch(id)
	}
	k.Thaw(id)
}

// Thaw lets a frozen broker run again.
func (k *Kafka) Thaw(id int32) {
	k.nodes[id].Signal(syscall.SIGCONT)
	k.nodes[id].frozen = false
}
