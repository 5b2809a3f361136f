// Package cluster holds what Kafka said, as plain data. A reading is never
// changed once it has been made, so readings may share their parts.
package cluster

// Reading is what one poll of one source found out.
type Reading interface {
	// StoreIn puts it in the place of the source's earlier reading.
	StoreIn(*Readings)
}

// Readings holds the latest reading of each source, or nil where there is none.
// A source that finds nothing new may repeat its pointer, so that what was
// derived from equal Readings can be kept.
type Readings struct {
	Topology      *Topology
	Pings         *Pings
	Configs       *Configs
	Groups        *Groups
	ACLs          ACLs
	Quorum        *Quorum
	LogDirs       *LogDirs
	Transactions  *Transactions
	Followers     *Followers
	BrokerConfigs *BrokerConfigs
	Elections     *Elections
}
