package poll

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Recall is told the cluster's ID when that is first read, and whenever it changes.
// It returns the memory to go on with, if it has one.
type Recall = func(clusterID string) maybe.Of[history.Memory]

// Resume starts from the memory of the cluster that is expected to answer. Call it before Run.
func (p *Poller) Resume(expected history.Memory, recall Recall) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = &state{memory: expected}
	p.recall = recall
}

// Memory returns the present memory. It is cheaper than a snapshot.
func (p *Poller) Memory() history.Memory { return p.currentState().memory }

// recallFor returns the state that a reading builds on instead of the present one, or nil.
func (p *Poller) recallFor(reading cluster.Reading, known *state) *state {
	metadata, isMetadata := reading.(cluster.Metadata)
	if !isMetadata || p.recall == nil {
		return nil
	}
	if known.Topology != nil && known.Topology.ClusterID == metadata.Topology.ClusterID {
		return nil
	}
	memory := p.recall(metadata.Topology.ClusterID)
	if !memory.Known {
		return nil
	}
	return &state{memory: memory.Value}
}
