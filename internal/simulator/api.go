package simulator

import (
	"maps"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka's error codes.
const (
	offsetOutOfRange         = 1
	unknownTopicOrPartition  = 3
	leaderNotAvailable       = 5
	notLeader                = 6
	notCoordinator           = 16
	topicAuthorizationFailed = 29
	unsupportedVersion       = 35
	groupIDNotFound          = 69
)

type versionRange struct {
	oldest int16
	newest int16
}

// supportedVersions returns ranges that Kafka 4 accepts, changed as Options.Versions asks.
func supportedVersions(overrides map[kmsg.Key][2]int16) map[kmsg.Key]versionRange {
	ranges := map[kmsg.Key][2]int16{
		kmsg.ApiVersions:                {0, 4},
		kmsg.Metadata:                   {0, 12},
		kmsg.Fetch:                      {4, 17}, // Answered up to 12. Clients infer the release from 17.
		kmsg.ListOffsets:                {1, 9},
		kmsg.ListGroups:                 {0, 5},
		kmsg.DescribeGroups:             {0, 5},
		kmsg.ConsumerGroupDescribe:      {0, 1},
		kmsg.OffsetFetch:                {1, 9},
		kmsg.DescribeConfigs:            {1, 4},
		kmsg.ListPartitionReassignments: {0, 0},
		kmsg.DescribeLogDirs:            {1, 4},
		kmsg.DescribeQuorum:             {0, 2},
		kmsg.DescribeTopicPartitions:    {0, 0},
	}
	maps.Copy(ranges, overrides)

	versions := map[kmsg.Key]versionRange{}
	for api, bounds := range ranges {
		if bounds[1] >= 0 {
			versions[api] = versionRange{oldest: bounds[0], newest: bounds[1]}
		}
	}
	return versions
}

func (c *Cluster) supports(request kmsg.Request) bool {
	versions, known := c.versions[kmsg.Key(request.Key())]
	if !known {
		return false
	}
	return request.GetVersion() >= versions.oldest && request.GetVersion() <= versions.newest
}

// handle returns no reply where Kafka would hang, and an error where it would hang up.
func (c *Cluster) handle(b *broker, request kmsg.Request) (kmsg.Response, error) {
	if request, ok := request.(*kmsg.ApiVersionsRequest); ok {
		return c.apiVersions(request), nil
	}
	if !c.supports(request) {
		return nil, errBadRequest
	}

	var reply kmsg.Response
	switch request := request.(type) {
	case *kmsg.MetadataRequest:
		reply = c.metadata(b, request)
	case *kmsg.ListOffsetsRequest:
		reply = c.listOffsets(b, request)
	case *kmsg.FetchRequest:
		if request.Version >= firstFetchByTopicID {
			return nil, errBadRequest
		}
		reply = c.fetch(b, request)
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
		reply = c.describeQuorum()
	case *kmsg.DescribeTopicPartitionsRequest:
		reply = c.describeTopicPartitions(request)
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

func (c *Cluster) apiVersions(request *kmsg.ApiVersionsRequest) kmsg.Response {
	reply := kmsg.NewPtrApiVersionsResponse()
	reply.Version = request.Version
	reply.FinalizedFeaturesEpoch = c.metadataOffset()
	if !c.supports(request) {
		// Every client can read version 0.
		reply.Version = 0
		reply.ErrorCode = unsupportedVersion
	}

	for api, versions := range c.versions {
		reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{
			ApiKey:     api.Int16(),
			MinVersion: versions.oldest,
			MaxVersion: versions.newest,
		})
	}
	return reply
}
