package simulator

import (
	"math"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// operationsNotAsked stands in Metadata for authorized operations that the request did not ask for.
const operationsNotAsked = math.MinInt32

// DenyRead takes away, or gives back, the Read ACL on every topic.
func (c *Cluster) DenyRead(denied bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readDenied = denied
}

// Denials returns how many partitions of Fetch requests were refused for lack of Read. A broker logs such denials.
func (c *Cluster) Denials() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.denials
}

// topicOperations returns one bit for each operation that a client may perform on a topic.
func (c *Cluster) topicOperations(request *kmsg.MetadataRequest) int32 {
	if !request.IncludeTopicAuthorizedOperations {
		return operationsNotAsked
	}

	operations := int32(1<<kmsg.ACLOperationDescribe | 1<<kmsg.ACLOperationDescribeConfigs)
	if !c.readDenied {
		operations |= 1 << kmsg.ACLOperationRead
	}
	return operations
}
