package cluster

import "slices"

// Reassignments holds the replicas being added, for each partition that is being reassigned.
type Reassignments map[TopicPartition][]int32

// WithReassignments returns a topology in which those partitions are marked. In
// the metadata alone, a replica that is being added looks like one that fell behind.
func (t *Topology) WithReassignments(reassignments Reassignments) *Topology {
	if len(reassignments) == 0 {
		return t
	}
	marked := *t
	marked.Topics = slices.Clone(t.Topics)

	copied := map[string]bool{}
	for name, adding := range reassignments {
		topic := marked.Topic(name.Topic)
		if topic.Partition(name.Partition) == nil {
			continue
		}
		if !copied[topic.Name] {
			copied[topic.Name] = true
			topic.Partitions = slices.Clone(topic.Partitions)
		}
		topic.Partitions[name.Partition] = topic.Partitions[name.Partition].withAdding(adding)
	}
	return &marked
}

func (p Partition) withAdding(adding []int32) Partition {
	// The controller may be ahead of the broker that gave the metadata.
	notListed := func(id int32) bool { return !slices.Contains(p.Replicas, id) }
	p.Missing = &MissingReplicas{
		Offline:     p.missing().Offline,
		Adding:      slices.DeleteFunc(slices.Clone(adding), notListed),
		Reassigning: true,
	}
	return p
}
