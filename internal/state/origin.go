package state

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const originFile = "origin"

var originFormat = Format{Kind: "origin", Version: 1, MaxSize: 1 << 20}

// Origin says whose state a slot holds.
type Origin struct {
	// ClusterID is as Kafka gave it, so it may be empty or hold anything.
	ClusterID string `json:"cluster_id"`
	// Name is the cluster's entry in LOOKOUT_CLUSTERS, if any.
	Name    string   `json:"name"`
	Brokers []string `json:"brokers"`
	// SavedAt is when a daemon last saved there.
	SavedAt time.Time `json:"saved_at"`
}

// ConfiguredAs reports whether the cluster had this name and these bootstrap addresses, in any order.
func (o Origin) ConfiguredAs(name string, brokers []string) bool {
	return o.Name == name && addressList(o.Brokers) == addressList(brokers)
}

func addressList(brokers []string) string {
	return strings.Join(slices.Sorted(slices.Values(brokers)), ",")
}

var plainID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// directoryName is safe whatever the ID holds. Only their addresses tell apart clusters that have none.
func (o Origin) directoryName() string {
	switch {
	case plainID.MatchString(o.ClusterID):
		return "cluster-" + o.ClusterID
	case o.ClusterID == "":
		return "cluster.at-" + digest(addressList(o.Brokers))
	default:
		return "cluster.id-" + digest(o.ClusterID)
	}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:12])
}

func readOrigin(directory string) (Origin, error) {
	var origin Origin
	err := originFormat.Read(filepath.Join(directory, originFile), func(content io.Reader, _ int) error {
		return json.NewDecoder(content).Decode(&origin)
	})
	return origin, err
}

func writeOrigin(directory string, origin Origin) error {
	return originFormat.Write(filepath.Join(directory, originFile), func(content io.Writer) error {
		return json.NewEncoder(content).Encode(origin)
	})
}
