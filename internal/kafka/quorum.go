package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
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
	reply, err := ask[kmsg.Request](ctx, p, address, api, exchangeRaw[*kmsg.DescribeQuorumResponse], &kmsg.DescribeQuorumRequest{
		Version: 1, Topics: []kmsg.DescribeQuorumRequestTopic{{Topic: "__cluster_metadata", Partitions: make([]kmsg.DescribeQuorumRequestTopicPartition, 1)}},
	})
	if err != nil {
		return nil, err
	}
	if err := asError(sarama.KError(reply.ErrorCode)); err != nil || len(reply.Topics) == 0 || len(reply.Topics[0].Partitions) == 0 {
		return nil, describe(api, address, cmp.Or(err, errNotInReply))
	}
	state := reply.Topics[0].Partitions[0]
	if err := asError(sarama.KError(state.ErrorCode)); err != nil {
		return nil, describe(api, address, err)
	}
	var end, now int64
	for _, voter := range state.CurrentVoters {
		end, now = max(end, voter.LogEndOffset), max(now, voter.LastFetchTimestamp)
	}
	quorum := &cluster.Quorum{Available: true, Leader: state.LeaderID}
	for _, replica := range state.CurrentVoters {
		voter := cluster.Voter{ID: replica.ReplicaID, Lag: end - replica.LogEndOffset}
		voter.Following = now-replica.LastFetchTimestamp < silentVoterMillis && (reply.Version > 0 || voter.Lag < silentVoterLag)
		if replica.LogEndOffset < 0 { // This leader has never heard from it.
			voter.Lag, voter.Following = cluster.Unknown, false
		}
		quorum.Voters = append(quorum.Voters, voter)
	}
	slices.SortFunc(quorum.Voters, func(a, b cluster.Voter) int { return cmp.Compare(a.ID, b.ID) })
	quorum.Voters = slices.CompactFunc(quorum.Voters, func(a, b cluster.Voter) bool { return a.ID == b.ID })
	return quorum, nil
}
