package report

import (
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
	"example.com/kafka-lookout/internal/policy"
)

// policyScene is a cluster on paper under a policy and the shipped rules, with their real timings.
// The group g reads the topic t. Broker 1 coordinates it, and t has a partition on each of the other two.
type policyScene struct {
	*modeltest.Watch
	t         *testing.T
	collector *collector.Collector
	evaluator *alerts.Evaluator

	// writes and reads say whether records arrive at t, and how many of them g commits in a poll.
	writes bool
	reads  int64
	end    int64
	offset int64
	// fired holds, in order, every alert that has begun to fire, and resolved every one that has ended.
	fired    []string
	resolved []string
}

const (
	recordsPerPoll = 10
	everything     = 1 << 40
)

var shippedRules = sync.OnceValues(func() (*alerts.Rules, error) { return alerts.Parse(alerts.Shipped()) })

func newPolicyScene(t *testing.T, content string) *policyScene {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(2), clustertest.InSync(3)),
	)
	c.Commit("g", "t", 0, 0)
	c.Commit("g", "t", 1, 0)
	rules, err := shippedRules()
	require.NoError(t, err)

	s := &policyScene{Watch: modeltest.NewWatch(c, 15*time.Second), t: t, writes: true}
	s.load(content)
	live := model.NewLive(func() model.Snapshot { return s.Snapshot })
	s.collector = collector.New(live.Model, prometheus.NewRegistry(), collector.Options{})
	s.evaluator = alerts.NewEvaluator(rules, nil, &url.URL{})
	return s
}

// runningScene has a member of g that has kept up for a while.
func runningScene(t *testing.T, content string) *policyScene {
	s := newPolicyScene(t, content)
	s.Cluster.Join("g", "member", "t", 0, 1)
	s.reads = everything
	s.pass(3 * time.Minute)
	require.Empty(t, s.fired)
	return s
}

func (s *policyScene) load(content string) {
	parsed, err := policy.Parse([]byte(content))
	require.NoError(s.t, err)
	s.Snapshot = s.Under(policy.Version{Policy: parsed})
}

func (s *policyScene) stop() {
	s.Cluster.Groups["g"].Members = nil
	s.reads = 0
}

func (s *policyScene) pass(duration time.Duration) { s.passWith(duration, nil) }

// passWith lets edit, if it is set, leave something out of each reading of the offsets.
func (s *policyScene) passWith(duration time.Duration, edit func(*cluster.Offsets)) {
	for end := s.Now.Add(duration); s.Now.Before(end); {
		if s.writes {
			s.Cluster.Produce("t", 0, recordsPerPoll, s.Now)
			s.end += recordsPerPoll
		}
		s.offset = min(s.end, s.offset+s.reads)
		s.Cluster.Commit("g", "t", 0, s.offset)
		if edit == nil {
			s.Poll()
		} else {
			s.Now = s.Now.Add(s.Interval)
			reading := s.Cluster.Offsets()
			edit(reading)
			s.Read(reading)
		}
		s.evaluate()
	}
}

// passBlind withdraws the readings, as a poller does that cannot reach Kafka.
func (s *policyScene) passBlind(duration time.Duration) {
	readings := s.Readings
	s.Readings = cluster.Readings{}
	for end := s.Now.Add(duration); s.Now.Before(end); {
		s.Now = s.Now.Add(s.Interval)
		s.evaluate()
	}
	s.Readings = readings
}

// evaluate notes only what concerns g, t or the policy, and the coordinator's page.
func (s *policyScene) evaluate() {
	require.NoError(s.t, s.evaluator.Evaluate(s.t.Context(), s.collector.View(), s.Now))
	for _, alert := range s.evaluator.Alerts() {
		isMeant := alert.Class() == "consumer" || alert.Labels.Get("topic") == "t" ||
			alert.Name() == "KafkaCoordinatorUnavailable" || strings.HasPrefix(alert.Name(), "KafkaPolicy")
		summary := strings.TrimSpace(alert.Name() + " " + alert.Severity() + " " + alert.Labels.Get("owner"))
		if isMeant && alert.FiredAt.Equal(s.Now) {
			s.fired = append(s.fired, summary)
		}
		if isMeant && alert.ResolvedAt.Equal(s.Now) {
			s.resolved = append(s.resolved, summary)
		}
	}
}

func (s *policyScene) description(name string) string {
	for _, alert := range s.evaluator.Alerts() {
		if alert.Name() == name {
			return alert.Annotations()["description"]
		}
	}
	return ""
}
