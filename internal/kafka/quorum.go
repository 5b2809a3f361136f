package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

const (
	// A voter fetches twice a second, and is given up on by its peers after two.
	silentVoterMillis = 10000
	// Before Kafka 3.3 there are no fetch times. The leader appends two idle records a second.
	silentVoterLag = 100
)

// Quorum asks the active controller, through a broker.
func (p *Pool) Quorum(ctx context.Context, address string) (*cluster.Quorum, error) {
	const api = "DescribeQuorum"
	metadataLog := kmsg.DescribeQuorumRequestTopic{
		Topic:      "__cluster_metadata",
		Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: 0}},
	}
	request := &kmsg.DescribeQuorumRequest{Version: 1, Topics: []kmsg.DescribeQuorumRequestTopic{metadataLog}}
	reply, err := ask[kmsg.Request](ctx, p, address, api, exchangeRaw[*kmsg.DescribeQuorumResponse], request)
	if err != nil {
		return nil, err
	}

	quorum, err := toQuorum(reply)
	return quorum, describe(api, address, err)
}

func toQuorum(reply *kmsg.DescribeQuorumResponse) (*cluster.Quorum, error) {
	if err := asError(sarama.KError(reply.ErrorCode)); err != nil {
		return nil, err
	}
	if len(reply.Topics) == 0 || len(reply.Topics[0].Partitions) == 0 {
		return nil, errNotInReply
	}
	state := reply.Topics[0].Partitions[0]
	if err := asError(sarama.KError(state.ErrorCode)); err != nil {
		return nil, err
	}

	// Voters are compared with the leader, so that our own clock does not matter.
	var end, lastFetch int64
	for _, replica := range state.CurrentVoters {
		end = max(end, replica.LogEndOffset)
		lastFetch = max(lastFetch, replica.LastFetchTimestamp)
	}

	var voters []cluster.Voter
	for _, replica := range state.CurrentVoters {
		everFetched := replica.LogEndOffset >= 0
		lag := end - replica.LogEndOffset
		following := lastFetch-replica.LastFetchTimestamp < silentVoterMillis
		if reply.Version == 0 {
			following = lag < silentVoterLag
		}
		voters = append(voters, cluster.Voter{
			ID:        replica.ReplicaID,
			Lag:       maybe.If(everFetched, lag),
			Following: everFetched && following,
		})
	}
	slices.SortFunc(voters, func(a, b cluster.Voter) int { return cmp.Compare(a.ID, b.ID) })
	voters = slices.CompactFunc(voters, func(a, b cluster.Voter) bool { return a.ID == b.ID })
	return &cluster.Quorum{Leader: maybe.Known(state.LeaderID), Voters: voters, CaughtUpAt: caughtUpTimes(state)}, nil
}

// caughtUpTimes returns nil if the leader gives no times.
func caughtUpTimes(state kmsg.DescribeQuorumResponseTopicPartition) map[int32]int64 {
	times := make(map[int32]int64, len(state.CurrentVoters)+len(state.Observers))
	// A node whose disk was replaced is listed once for each disk, and only a voter's own entry has the vote.
	for _, observer := range state.Observers {
		times[observer.ReplicaID] = max(times[observer.ReplicaID], observer.LastCaughtUpTimestamp)
	}
	for _, voter := range state.CurrentVoters {
		times[voter.ReplicaID] = voter.LastCaughtUpTimestamp
	}
	if times[state.LeaderID] <= 0 {
		return nil
	}
	return times
}

// MetadataOffset returns how far a KRaft broker has applied the metadata log, which it gives as the epoch of
// its features. That needs no controller and no ACL. From Kafka 3.3, an idle quorum adds two records a second.
func (p *Pool) MetadataOffset(ctx context.Context, address string) (int64, error) {
	request := &sarama.ApiVersionsRequest{Version: 3, ClientSoftwareName: clientID, ClientSoftwareVersion: "1"}
	reply, err := ask(ctx, p, address, "ApiVersions", (*conn).ApiVersions, request)
	if err != nil {
		return 0, err
	}
	return reply.FinalizedFeaturesEpoch, nil
}
