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

const controllerID = 100

// Failures are noticed sooner than by default, yet not so soon that a busy machine causes one.
const nodeSettings = `
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=6000
zookeeper.session.timeout.ms=6000
replica.lag.time.max.ms=10000
leader.imbalance.check.interval.seconds=2
leader.imbalance.per.broker.percentage=0
num.network.threads=2
num.io.threads=8
background.threads=2
group.initial.rebalance.delay.ms=0
group.consumer.min.heartbeat.interval.ms=500
group.consumer.heartbeat.interval.ms=500
log.cleaner.dedupe.buffer.size=4194304
log.index.size.max.bytes=65536
`

// KafkaOptions shapes a real cluster.
type KafkaOptions struct {
	// Release defaults to Latest. Before 3.0, ZooKeeper stands in the controller's place.
	Release Release
	// Brokers defaults to 3. They are numbered from 1, and take the racks in turn.
	Brokers int
	Racks   []string
	// Settings are lines for every node's file, and BrokerSettings for one broker's. They win over ours.
	Settings       string
	BrokerSettings func(id int32, plainAddress string) string
	// JVMFlags replaces the brokers' heap and collector flags.
	JVMFlags string
}

// Kafka is a real cluster: one controller, and the brokers.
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
	address, config string
	frozen          bool
}

// StartKafka boots a cluster, and waits until every broker is listed.
func StartKafka(t testing.TB, options KafkaOptions) *Kafka {
	t.Helper()
	options.Brokers = cmp.Or(options.Brokers, 3)
	k := &Kafka{Release: cmp.Or(options.Release, Latest), t: t, options: options, nodes: map[int32]*node{}}
	ids := []int32{controllerID}
	for id := range int32(options.Brokers) {
		ids = append(ids, id+1)
	}
	var formatting []*Process
	for _, id := range ids {
		n := &node{address: FreeAddress()}
		k.nodes[id] = n
		n.config = WriteFile(t, "node.properties", k.configure(id))
		if k.Release.AtLeast("3.0") {
			formatting = append(formatting, Start(t, "format", k.Release.Java(t, "", "kafka.tools.StorageTool", "format", "-t", "bG9va291dC10ZXN0LWlkMQ", "-c", n.config)))
		}
	}
	for _, format := range formatting {
		<-format.exited
		require.True(t, format.cmd.ProcessState.Success(), format.Output())
	}
	for _, id := range ids {
		k.launch(id)
	}
	k.connect()
	t.Cleanup(func() { k.Client.Close() })
	for _, id := range ids[1:] {
		k.awaitListed(id)
	}
	return k
}

func (k *Kafka) configure(id int32) string {
	address, controller, dir := k.nodes[id].address, k.nodes[controllerID].address, k.t.TempDir()
	var lines []string
	switch {
	case k.Release.AtLeast("3.0"):
		lines = []string{
			fmt.Sprint("node.id=", id), fmt.Sprintf("controller.quorum.voters=%d@%s", controllerID, controller), "process.roles=broker",
			"controller.listener.names=CONTROLLER", "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
		}
	case id == controllerID:
		return fmt.Sprintf("dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%s\nadmin.enableServer=false\ntickTime=1000\nforceSync=no\n",
			dir, strings.TrimPrefix(address, "127.0.0.1:"))
	default:
		lines = []string{fmt.Sprint("broker.id=", id), "zookeeper.connect=" + controller, "zookeeper.connection.timeout.ms=60000"}
	}
	lines = append(lines, "log.dirs="+dir, "listeners=PLAINTEXT://"+address, nodeSettings, k.options.Settings)
	if id == controllerID {
		return strings.Join(append(lines, "process.roles=controller", "listeners=CONTROLLER://"+address), "\n")
	}
	if racks := k.options.Racks; len(racks) > 0 {
		lines = append(lines, "broker.rack="+racks[int(id-1)%len(racks)])
	}
	if k.options.BrokerSettings != nil {
		lines = append(lines, k.options.BrokerSettings(id, address))
	}
	return strings.Join(lines, "\n")
}

func (k *Kafka) launch(id int32) {
	class, flags := "kafka.Kafka", k.options.JVMFlags
	if id == controllerID {
		flags = ""
		if !k.Release.AtLeast("3.0") {
			class = "org.apache.zookeeper.server.ZooKeeperServerMain"
		}
	}
	k.nodes[id].Process = Start(k.t, fmt.Sprint("Kafka node ", id), k.Release.Java(k.t, flags, class, k.nodes[id].config))
}

// Address returns a broker's plain listener.
func (k *Kafka) Address(id int32) string { return k.nodes[id].address }

// PIDs returns the process IDs of all nodes.
func (k *Kafka) PIDs() (pids []int) {
	for _, n := range k.nodes {
		pids = append(pids, n.PID())
	}
	return pids
}

// Bootstrap implements Stage.
func (k *Kafka) Bootstrap() string { return k.addresses(func(*node) bool { return true }) }

// Running lists only the brokers that can answer, which spares a client its time-outs.
func (k *Kafka) Running() string {
	return k.addresses(func(n *node) bool { return !n.Exited() && !n.frozen })
}

func (k *Kafka) addresses(keep func(*node) bool) string {
	var addresses []string
	for id := range int32(k.options.Brokers) {
		if n := k.nodes[id+1]; keep(n) {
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
	return k.Release.Java(k.t, "", slices.Concat([]string{tools + class, connection, k.Running()}, args)...)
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
	if k.nodes[id].Exited() {
		k.launch(id)
	}
	k.Thaw(id)
	k.awaitListed(id)
}

// Thaw lets a frozen broker run again.
func (k *Kafka) Thaw(id int32) {
	k.nodes[id].Signal(syscall.SIGCONT)
	k.nodes[id].frozen = false
}
