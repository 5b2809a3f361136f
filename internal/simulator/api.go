package simulator

import (
	"maps"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka's error codes.
const (
	unknownTopicOrPartition = 3
	leaderNotAvailable      = 5
	notLeader               = 6
	notCoordinator          = 16
	unsupportedVersion      = 35
	groupIDNotFound         = 69
)

// versions holds ranges that Kafka 4 accepts. Fetch is here because clients infer the release from it.
func (c *Cluster) versions() map[kmsg.Key][2]int16 {
	versions := map[kmsg.Key][2]int16{
		kmsg.ApiVersions: {0, 4}, kmsg.Metadata: {0, 12}, kmsg.Fetch: {4, 17}, kmsg.ListOffsets: {1, 9},
		kmsg.ListGroups: {0, 5}, kmsg.DescribeGroups: {0, 5}, kmsg.ConsumerGroupDescribe: {0, 1},
		kmsg.OffsetFetch: {1, 9}, kmsg.DescribeConfigs: {1, 4}, kmsg.ListPartitionReassignments: {0, 0},
		kmsg.DescribeLogDirs: {1, 4}, kmsg.DescribeQuorum: {0, 2},
	}
	maps.Copy(versions, c.options.Versions)
	maps.DeleteFunc(versions, func(_ kmsg.Key, span [2]int16) bool { return span[1] < 0 })
	return versions
}

// handle returns no reply where Kafka would hang, and an error where it would hang up.
func (c *Cluster) handle(b *broker, request kmsg.Request) (kmsg.Response, error) {
	span, known := c.versions()[kmsg.Key(request.Key())]
	supported := known && request.GetVersion() >= span[0] && request.GetVersion() <= span[1]
	if request, ok := request.(*kmsg.ApiVersionsRequest); ok {
		return c.apiVersions(request, supported), nil
	}
	if !supported {
		return nil, errBadRequest
	}
	var reply kmsg.Response
	switch request := request.(type) {
	case *kmsg.MetadataRequest:
		reply = c.metadata(b, request)
	case *kmsg.ListOffsetsRequest:
		reply = c.listOffsets(b, request)
	case *kmsg.DescribeConfigsRequest:
		reply = c.describeConfigs(request)
	case *kmsg.ListPartitionReassignmentsRequest:
		if c.controllerDown {
			return nil, nil
		}
		reply = c.listReassignments(request)
	case *kmsg.DescribeQuorumRequest:
		if c.controllerDown {
			return nil, nil
		}
		reply = describeQuorum()
	case *kmsg.DescribeLogDirsRequest:
		reply = c.describeLogDirs(b)
	case *kmsg.ListGroupsRequest:
		reply = c.listGroups(b)
	case *kmsg.DescribeGroupsRequest:
		reply = c.describeGroups(b, request)
	case *kmsg.ConsumerGroupDescribeRequest:
		reply = c.describeConsumerGroups(b, request)
	case *kmsg.OffsetFetchRequest:
		reply = c.fetchOffsets(b, request)
	default:
		return nil, errBadRequest
	}
	reply.SetVersion(request.GetVersion())
	return reply, nil
}

func (c *Cluster) apiVersions(request *kmsg.ApiVersionsRequest, supported bool) kmsg.Response {
	reply := kmsg.NewPtrApiVersionsResponse()
	if reply.Version = request.Version; !supported {
		reply.Version, reply.ErrorCode = 0, unsupportedVersion
	}
	for key, span := range c.versions() {
		reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MinVersion: span[0], MaxVersion: span[1]})
	}
	return reply
}
