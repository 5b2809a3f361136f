package poll

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/security"
)

var errBroken = errors.New("broken")

var testOptions = Options{
	Bootstrap:        []string{"kafka-1:9092"},
	MetadataInterval: 5 * time.Second,
	OffsetsInterval:  15 * time.Second,
	ConfigInterval:   time.Minute,
	Settings:         history.NewSettings(15 * time.Second),
	Explain:          func(err error) error { return err },
	Logger:           slog.New(slog.DiscardHandler),
}

type readFunc func(context.Context, state) (cluster.Reading, error)

// scripted is a source with a real one's schedule, whose readings the test decides.
type scripted struct {
	source

	mu     sync.Mutex
	script readFunc
	polls  int
}

func (s *scripted) read(ctx context.Context, known state) (cluster.Reading, error) {
	s.mu.Lock()
	s.polls++
	script := s.script
	s.mu.Unlock()
	return script(ctx, known)
}

func (s *scripted) does(script readFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

func (s *scripted) gives(reading cluster.Reading, err error) {
	s.does(func(context.Context, state) (cluster.Reading, error) { return reading, err })
}

func (s *scripted) pollCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.polls
}

func hang(ctx context.Context, _ state) (cluster.Reading, error) {
	<-ctx.Done()
	return nil, context.Cause(ctx)
}

// rig is a poller with three scripted sources, of a healthy cluster.
type rig struct {
	*Poller
	cluster  *clustertest.Cluster
	metadata *scripted
	configs  *scripted
	offsets  *scripted
}

func newRig() *rig {
	r := &rig{
		Poller:   newPoller(kafka.NewClient(security.Settings{}), testOptions),
		cluster:  oneGroup(),
		metadata: &scripted{source: &metadataSource{interval: testOptions.MetadataInterval}},
		configs:  &scripted{source: &configSource{interval: testOptions.ConfigInterval}},
		offsets:  &scripted{source: &offsetSource{interval: testOptions.OffsetsInterval}},
	}
	r.metadata.gives(r.cluster.Metadata(), nil)
	r.configs.gives(r.cluster.TopicConfigs(), nil)
	r.offsets.gives(r.cluster.Offsets(), nil)
	r.addTasks([]source{r.metadata, r.configs, r.offsets})
	return r
}

func (r *rig) start(t *testing.T) {
	go r.Run(t.Context())
	synctest.Wait()
}

func (r *rig) after(pause time.Duration) *model.Model {
	time.Sleep(pause)
	synctest.Wait()
	return model.New(r.Snapshot())
}

func TestEachSourceKeepsItsOwnPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.start(t)
		assert.True(t, r.Snapshot().Monitor.Ready())
		assert.Len(t, r.Polled(), 1)

		r.after(2 * time.Minute)
		assert.Equal(t, 1+24, r.metadata.pollCount())
		assert.Equal(t, 1+8, r.offsets.pollCount())
		assert.Equal(t, 1+2, r.configs.pollCount())
	})
}

func TestASourceThatHangsDelaysNoOtherAndEndsAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.offsets.does(hang)
		r.start(t)

		r.cluster.Kill(3)
		r.metadata.gives(r.cluster.Metadata(), nil)
		m := r.after(3 * time.Second)
		assert.False(t, m.Brokers[2].Up)
		assert.False(t, m.Source(SourceOffsets).Tried)

		assert.EqualError(t, r.after(12*time.Second).Source(SourceOffsets).Err, "no answer within 15s")
	})
}

func TestASlowPollAtAShortIntervalKeepsTheLastReadingUntilItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.tasks[2].schedule.interval = time.Second
		r.start(t)
		r.offsets.does(hang)
		assert.Len(t, r.after(10*time.Second).Groups, 1)
		assert.Empty(t, r.after(2*time.Second).Groups)
	})
}

func TestAReadingIsWithdrawnAfterThreeIntervals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.start(t)
		r.offsets.gives(nil, errBroken)

		m := r.after(45 * time.Second)
		assert.Len(t, m.Groups, 1)
		assert.False(t, m.Source(SourceOffsets).OK())

		m = r.after(time.Second)
		assert.Empty(t, m.Groups)
		assert.Len(t, m.Topics, 2)
	})
}

func TestWithoutMetadataNothingIsAskedAndAfterwardsEverythingAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.start(t)
		r.metadata.gives(nil, errBroken)
		assert.False(t, r.after(16*time.Second).Connected())
		assert.Nil(t, r.Topology())

		polls := r.offsets.pollCount()
		m := r.after(5 * time.Minute)
		assert.Equal(t, polls, r.offsets.pollCount())
		assert.ErrorIs(t, m.Source(SourceOffsets).Err, errNoMetadata)

		r.metadata.gives(r.cluster.Metadata(), nil)
		m = r.after(2 * time.Second)
		assert.Len(t, m.Groups, 1)
		assert.True(t, m.Source(SourceOffsets).OK())
		assert.True(t, m.Source(SourceConfigs).OK())
	})
}

func TestASlowSourceIsWokenByNewsOrFailureButNotByADenial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.start(t)

		r.configs.gives(nil, errBroken)
		r.metadata.gives(r.cluster.Metadata(), nil)
		r.after(5 * time.Second)
		assert.Equal(t, 2, r.configs.pollCount(), "the topology is new")

		r.configs.gives(nil, sarama.ErrTopicAuthorizationFailed)
		r.after(5 * time.Second)
		assert.Equal(t, 3, r.configs.pollCount(), "its last poll failed")

		r.after(30 * time.Second)
		assert.Equal(t, 3, r.configs.pollCount())
	})
}

func TestAMissingAPIIsAFailureOnlyOfAnEssentialSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.configs.gives(nil, sarama.ErrUnsupportedVersion)
		r.offsets.gives(nil, sarama.ErrUnsupportedVersion)
		r.start(t)

		m := r.after(0)
		assert.Equal(t, model.Source{Name: SourceConfigs, Tried: true, Unsupported: true}, m.Source(SourceConfigs))
		assert.False(t, m.Source(SourceOffsets).OK())
	})
}

func TestErrorsAreExplained(t *testing.T) {
	r := newRig()
	r.options.Explain = func(err error) error { return fmt.Errorf("%w (advice)", err) }
	r.metadata.gives(nil, errBroken)
	assert.Equal(t, []string{"broken (advice)"}, model.New(r.Once(t.Context())).Doubts())
}

func TestAnotherClusterTakesNothingOfTheOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.start(t)
		old := r.cluster.Offsets()
		r.offsets.does(func(context.Context, state) (cluster.Reading, error) {
			time.Sleep(10 * time.Second)
			return old, nil
		})
		r.after(16 * time.Second)

		// The offsets of the old cluster are still under way.
		r.cluster.ID = "another"
		r.metadata.gives(r.cluster.Metadata(), nil)
		r.offsets.does(hang)
		m := r.after(10 * time.Second)
		assert.Equal(t, "another", m.Topology.ClusterID)
		assert.Empty(t, m.Groups)
		assert.Empty(t, r.Snapshot().Memory.Consumption.Groups)
	})
}

// searching is the offsets source with a follow-up that takes ten seconds.
type searching struct {
	*scripted
}

func (s searching) followUp(ctx context.Context, known state) (cluster.Reading, error) {
	time.Sleep(10 * time.Second)
	anHourAgo := time.Now().Add(-time.Hour).UnixMilli()
	position := known.memory.Consumption.Groups[0].Positions[0]
	query := cluster.TimeQuery{PartitionKey: cluster.PartitionKey{Topic: position.Topic}, From: anHourAgo}
	answer := cluster.TimeAnswer{Query: query, Found: true, Offset: 4, Timestamp: anHourAgo}
	return &cluster.Lookups{Times: []cluster.TimeAnswer{answer}}, ctx.Err()
}

func TestAFollowUpIsPublishedWithItsReadingAndLosesNoNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.tasks[2].source = searching{scripted: r.offsets}
		r.start(t)

		r.cluster.Kill(3)
		r.metadata.gives(r.cluster.Metadata(), nil)
		m := r.after(5 * time.Second)
		assert.False(t, m.Brokers[2].Up)
		assert.Empty(t, m.Groups, "lag in seconds would be unknown for a moment")

		m = r.after(5 * time.Second)
		assert.False(t, m.Brokers[2].Up)
		require.Len(t, m.Groups, 1)
		assert.InDelta(t, 3600, m.Groups[0].Positions.Value[0].TimeLag().Value.Seconds(), 15)
	})
}

func TestOnceHasOnlyWhatItReadHoweverLongThatTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		assert.Len(t, model.New(r.Once(t.Context())).Groups, 1)

		time.Sleep(time.Second)
		r.configs.does(func(_ context.Context, known state) (cluster.Reading, error) {
			assert.Nil(t, known.Configs, "it would read only the topics that it lacks")
			time.Sleep(25 * time.Second)
			return r.cluster.TopicConfigs(), nil
		})
		m := model.New(r.Once(t.Context(), SourceConfigs))
		assert.True(t, m.Topic("t").Config.Known)
		assert.Empty(t, m.Groups)
		assert.Len(t, m.Sources, 2)
	})
}

// A source that forgot to withdraw its reading would show it as current for ever.
func TestEveryReadingButThePingsAndACLsIsWithdrawn(t *testing.T) {
	readings := cluster.Readings{
		Topology:      &cluster.Topology{},
		Configs:       &cluster.Configs{},
		Groups:        &cluster.Groups{},
		Quorum:        &cluster.Quorum{},
		LogDirs:       &cluster.LogDirs{},
		Transactions:  &cluster.Transactions{},
		Followers:     &cluster.Followers{},
		BrokerConfigs: &cluster.BrokerConfigs{},
		Elections:     &cluster.Elections{},
	}
	var lasting []string
	for _, task := range New(kafka.NewClient(security.Settings{}), testOptions).tasks {
		if task.schedule.withdraw == nil {
			lasting = append(lasting, task.schedule.name)
		} else {
			task.schedule.withdraw(&readings)
		}
	}
	assert.Equal(t, cluster.Readings{}, readings)
	assert.Equal(t, []string{SourceBrokers, SourceACLs}, lasting)
}
