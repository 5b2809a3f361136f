package kafka

import (
	"errors"
	"fmt"

	"github.com/IBM/sarama"
)

// DeniedError is a request that a broker denied, with the ACL that would allow it.
type DeniedError struct {
	// Operation is Kafka's name for it, such as Describe or Write.
	Operation string
	Resource  ACLResource
	Err       error
}

func (e *DeniedError) Error() string {
	return fmt.Sprintf("%v (grant %s on %s)", e.Err, e.Operation, e.Resource)
}

func (e *DeniedError) Unwrap() error {
	return e.Err
}

// ACLResource is the kind of resource that an ACL is on, worded to follow "on".
type ACLResource string

// The resources that our requests need ACLs on.
const (
	ResourceCluster ACLResource = "the cluster"
	ResourceTopics  ACLResource = "topics"
	ResourceGroups  ACLResource = "groups"
)

// Denied reports whether an ACL is missing. Besides a DeniedError, it recognises
// the bare error code that a reply gives for one of its partitions.
func Denied(err error) bool {
	return isAny(err,
		sarama.ErrTopicAuthorizationFailed,
		sarama.ErrGroupAuthorizationFailed,
		sarama.ErrClusterAuthorizationFailed,
	)
}

func newDeniedError(api string, err error) *DeniedError {
	return &DeniedError{Operation: operationNeededBy(api), Resource: deniedResource(err), Err: err}
}

func operationNeededBy(api string) string {
	switch api {
	case "DescribeConfigs":
		return "DescribeConfigs"
	case "Produce":
		return "Write"
	case "Fetch", "OffsetCommit":
		return "Read"
	case "CreateTopics":
		return "Create"
	case "CreatePartitions":
		return "Alter"
	default:
		return "Describe"
	}
}

func deniedResource(err error) ACLResource {
	switch {
	case errors.Is(err, sarama.ErrTopicAuthorizationFailed):
		return ResourceTopics
	case errors.Is(err, sarama.ErrGroupAuthorizationFailed):
		return ResourceGroups
	default:
		return ResourceCluster
	}
}
