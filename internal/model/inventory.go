package model

import (
	"fmt"
	"sort"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/policy"
)

// Inventory is the part of a model that grows with the cluster. It is empty without recent metadata.
type Inventory struct {
	// Topology includes what Kafka has stopped saying of brokers that are down.
	Topology *cluster.Topology
	// Topics is in the topology's order, and Groups is sorted by name.
	Topics []Topic
	Groups []Group
	// LostOffsets is sorted by group.
	LostOffsets []LostOffsets
	// Followers is sorted by broker, topic and partition.
	Followers []Follower
	LogDirs   []cluster.LogDir
	Failover  Failover
	// Policy is set also without recent metadata.
	Policy *policy.Policy

	// ACLs says what Kafka may be leaving out.
	ACLs cluster.ACLs
	// AllGroupsRead is set if every live coordinator gave all of its groups.
	AllGroupsRead bool
	// UnlistedOffsetsPartitions counts those whose groups no broker has listed yet.
	UnlistedOffsetsPartitions maybe.Of[int]
	// InternalTopicsHidden is true if there are groups but no offsets topic to be seen.
	InternalTopicsHidden maybe.Of[bool]
	// UnresolvedPositions counts those whose time lag is still being searched for.
	UnresolvedPositions int

	// HasUnreadGroups is set if the commits or logs of any group could not be read.
	HasUnreadGroups bool
	// These are set while those readings are recent.
	SeesConfigs      bool
	SeesTransactions bool
	SeesFollowers    bool

	// unlisted holds the offsets partitions whose groups no broker has listed yet.
	unlisted []int32
	// These are by broker.
	loads         map[int32]*Load
	internalLoads map[int32]map[string]*Load
}

// newInventory takes from the previous one only what the policy says of each name.
func newInventory(snapshot Snapshot, previous *Inventory) *Inventory {
	readings := snapshot.Readings
	if readings.Topology == nil {
		return &Inventory{Policy: snapshot.Policy}
	}

	inventory := &Inventory{Topology: snapshot.Memory.Replication.Complete(readings.Topology), ACLs: readings.ACLs}
	if readings.LogDirs != nil {
		inventory.LogDirs = readings.LogDirs.Dirs
	}
	inventory.Policy = snapshot.Policy
	inventory.SeesConfigs = readings.Configs != nil
	inventory.SeesTransactions = readings.Transactions != nil
	inventory.SeesFollowers = readings.Followers != nil
	inventory.Failover = newFailover(snapshot)
	inventory.addTopics(snapshot)
	inventory.addFollowers(snapshot)
	inventory.addTransactions(snapshot)
	inventory.addGroups(snapshot)
	inventory.addLostOffsets(snapshot)
	inventory.addTerms(previous)
	inventory.addLoads()
	return inventory
}

// Connected reports whether there is recent metadata.
func (inv *Inventory) Connected() bool { return inv.Topology != nil }

// Topic returns the named topic, or nil if there is none.
func (inv *Inventory) Topic(name string) *Topic {
	if !inv.Connected() {
		return nil
	}
	index, exists := inv.Topology.TopicIndex(name)
	if !exists {
		return nil
	}
	return &inv.Topics[index]
}

// Group returns the named group, or nil if there is none.
func (inv *Inventory) Group(name string) *Group {
	i := sort.Search(len(inv.Groups), func(i int) bool { return inv.Groups[i].Name >= name })
	if i == len(inv.Groups) || inv.Groups[i].Name != name {
		return nil
	}
	return &inv.Groups[i]
}

// RequireTopic returns a topic that the user has named.
func (inv *Inventory) RequireTopic(name string) (*Topic, error) {
	topic := inv.Topic(name)
	if topic == nil {
		return nil, fmt.Errorf("topic %q does not exist, or we lack Describe on it", name)
	}
	return topic, nil
}

// TopicsMayBeHidden reports whether Kafka may have topics that it does not show us.
func (inv *Inventory) TopicsMayBeHidden() bool {
	return inv.ACLs.HideTopics || inv.InternalTopicsHidden.Or(false)
}
