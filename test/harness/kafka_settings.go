package harness

import (
	"fmt"
	"strings"
)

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

const zooKeeperSettings = `dataDir=%s
clientPortAddress=127.0.0.1
clientPort=%s
admin.enableServer=false
tickTime=1000
forceSync=no
`

// settings returns a node's file. Where a key is repeated, the later line wins.
func (k *Kafka) settings(id int32) string {
	address := k.nodes[id].address
	dir := k.t.TempDir()
	if id == controllerID && !k.usesKRaft() {
		return fmt.Sprintf(zooKeeperSettings, dir, strings.TrimPrefix(address, "127.0.0.1:"))
	}

	lines := k.controllerSettings(id)
	lines = append(lines, "log.dirs="+dir, "listeners=PLAINTEXT://"+address, nodeSettings, k.options.Settings)
	if id == controllerID {
		lines = append(lines, "process.roles=controller", "listeners=CONTROLLER://"+address)
		return strings.Join(lines, "\n")
	}

	if k.options.Combined {
		listeners := fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s", address, k.nodes[id].controllerAddress)
		lines = append(lines, "process.roles=broker,controller", listeners)
	}
	if racks := k.options.Racks; len(racks) > 0 {
		lines = append(lines, "broker.rack="+racks[int(id-1)%len(racks)])
	}
	if k.options.BrokerSettings != nil {
		lines = append(lines, k.options.BrokerSettings(id, address))
	}
	return strings.Join(lines, "\n")
}

// controllerSettings tell a node who it is, and where the controller or ZooKeeper is.
func (k *Kafka) controllerSettings(id int32) []string {
	if !k.usesKRaft() {
		return []string{
			fmt.Sprint("broker.id=", id),
			"zookeeper.connect=" + k.nodes[controllerID].address,
			"zookeeper.connection.timeout.ms=60000",
		}
	}
	return []string{
		fmt.Sprint("node.id=", id),
		"controller.quorum.voters=" + k.voters(),
		"process.roles=broker",
		"controller.listener.names=CONTROLLER",
		"listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
	}
}

func (k *Kafka) voters() string {
	if !k.options.Combined {
		return fmt.Sprintf("%d@%s", controllerID, k.nodes[controllerID].address)
	}
	var voters []string
	for _, id := range k.brokerIDs() {
		voters = append(voters, fmt.Sprintf("%d@%s", id, k.nodes[id].controllerAddress))
	}
	return strings.Join(voters, ",")
}
