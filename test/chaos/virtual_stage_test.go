package chaos

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/alertmanagertest"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	lookout "example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/security"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/internal/state"
	"example.com/kafka-lookout/internal/wait"
	"example.com/kafka-lookout/test/harness"
)

// groupWait is the longest that the shipped route for pages holds back a new alert.
const groupWait = 5 * time.Second

// virtualStage has the simulator and an Alertmanager in memory, with Kafka's and our default timings.
type virtualStage struct {
	*harness.Simulated
	t            *testing.T
	ctx          context.Context
	rules        *alerts.Rules
	alertmanager *alertmanagertest.Alertmanager
	daemons      []*virtualDaemon
	// frozen is indexed by broker ID.
	frozen [4]atomic.Bool

	// activeSince holds what Alertmanager has, and notified what of that the webhook was told.
	activeSince map[model.Fingerprint]time.Time
	notified    map[model.Fingerprint]notice
}

type virtualDaemon struct {
	link *link
	// stateDir is state.Off for a daemon that remembers nothing.
	stateDir string
	// metrics is that of its latest process.
	metrics *collector.Collector
	// stop is nil while it is dead.
	stop func()
}

func newVirtualStage(t *testing.T, rules *alerts.Rules, daemons int, remember bool) *virtualStage {
	options := simulator.Options{Brokers: 3, InMemory: true, SessionTimeout: 9 * time.Second}
	s := &virtualStage{
		Simulated:    harness.Simulate(t, options),
		t:            t,
		ctx:          t.Context(),
		rules:        rules,
		alertmanager: alertmanagertest.New(),
		activeSince:  map[model.Fingerprint]time.Time{},
		notified:     map[model.Fingerprint]notice{},
	}
	setUp(s)
	s.startGroups(t)

	for i := range daemons {
		d := &virtualDaemon{link: newLink(), stateDir: state.Off}
		if remember {
			d.stateDir = filepath.Join(t.TempDir(), "state")
		}
		s.daemons = append(s.daemons, d)
		s.setDaemon(i, watching)
		t.Cleanup(func() { s.setDaemon(i, dead) })
		time.Sleep(7 * time.Second)
	}
	time.Sleep(15 * time.Second)
	s.SetMembers("batch", cluster.ClassicGroup, 0)
	return s
}

// startGroups has one member that hangs, one that soon leaves, and one that is hours behind and commits when it can.
func (s *virtualStage) startGroups(t *testing.T) {
	s.ProduceAt("replicated", 0, 100_000, time.Now().Add(-2*time.Hour))
	for _, group := range []string{"hung", "batch", "behind"} {
		s.Commit(group, "replicated", 0, 0)
		s.SetMembers(group, cluster.ClassicGroup, 1, "replicated")
	}

	var committed int64
	harness.Every(t, 5*time.Second, func() {
		committed++
		s.Cluster.Commit("behind", "replicated", 0, committed)
	})
}

func (s *virtualStage) Freeze(broker int32) {
	s.frozen[broker].Store(true)
	s.Simulated.Freeze(broker)
}

func (s *virtualStage) Restart(broker int32) {
	s.Simulated.Restart(broker)
	s.frozen[broker].Store(false)
}

// dial hangs for a frozen broker. sarama would wait for its greeting on a mutex, which stops virtual time.
func (s *virtualStage) dial(ctx context.Context, network, address string) (net.Conn, error) {
	broker := 1 + slices.Index(s.Addresses(), address)
	for s.frozen[broker].Load() && ctx.Err() == nil {
		wait.For(ctx, time.Second)
	}
	return s.Dial(ctx, network, address)
}

// setDaemon cannot stop the clock of one that is suspended, so it leaves it with no answer from anybody.
func (s *virtualStage) setDaemon(index int, to daemonState) {
	d := s.daemons[index]
	d.link.set(to)
	switch {
	case to == dead && d.stop != nil:
		d.kill(s.t)
	case to == watching && d.stop == nil:
		d.stop = s.startDaemon(d)
	}
}

// kill hides the state while the daemon stops, so that its last save is lost as with SIGKILL.
func (d *virtualDaemon) kill(t *testing.T) {
	if d.stateDir != state.Off {
		hidden := d.stateDir + ".hidden"
		synctest.Wait()
		assert.NoError(t, os.Rename(d.stateDir, hidden))
		defer func() {
			assert.NoError(t, os.RemoveAll(d.stateDir))
			assert.NoError(t, os.Rename(hidden, d.stateDir))
		}()
	}
	d.stop()
	d.stop = nil
}

func (s *virtualStage) startDaemon(d *virtualDaemon) (stop func()) {
	const offsetsInterval = 15 * time.Second
	logger := slog.New(slog.DiscardHandler)
	client := kafka.NewClient(security.Settings{})
	client.Dial = d.link.dialer(s.dial)
	poller := poll.New(client, poll.Options{
		Bootstrap:        s.Addresses(),
		MetadataInterval: 5 * time.Second,
		OffsetsInterval:  offsetsInterval,
		ConfigInterval:   5 * time.Minute,
		Settings:         history.NewSettings(offsetsInterval),
		Search:           poll.DaemonSearch,
		Explain:          func(err error) error { return err },
		Logger:           logger,
	})

	registry := prometheus.NewRegistry()
	live := lookout.NewLive(poller.Snapshot)
	metrics := collector.New(live.Model, registry, collector.Options{ReplicationChecks: true})
	service := alerts.NewService(func() alerts.View { return metrics.View() }, alerts.ServiceOptions{
		Rules:         s.rules,
		Labels:        map[string]string{"job": alerts.Job, "instance": "chaos"},
		ExternalURL:   &url.URL{},
		Alertmanagers: []*url.URL{{Scheme: "http", Host: "alertmanager.invalid"}},
		Client:        &http.Client{Transport: d.link.transport(s.alertmanager)},
		Changed:       poller.Changed(),
		Registerer:    registry,
		Logger:        logger,
	})

	d.metrics = metrics
	keeper := state.NewKeeper(state.Options{
		Directory:  d.stateDir,
		Brokers:    s.Addresses(),
		MaxAge:     state.DefaultMaxAge,
		Settings:   history.NewSettings(offsetsInterval),
		Poller:     poller,
		Collector:  metrics,
		Alerts:     service,
		Registerer: registry,
		Logger:     logger,
	})
	keeper.Restore()

	ctx, cancel := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	if d.stateDir != state.Off {
		running.Go(func() { keeper.Run(ctx) })
	}
	running.Go(func() { poller.Run(ctx) })
	running.Go(func() {
		if poller.AwaitFirstPolls(ctx) {
			service.Run(ctx)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// setAlertmanager loses its memory, so it sends no resolution for what it had.
func (s *virtualStage) setAlertmanager(up bool) {
	s.alertmanager.SetDown(!up)
	clear(s.activeSince)
	clear(s.notified)
}

func (s *virtualStage) notices() []notice {
	synctest.Wait()
	var notices []notice
	activeSince := map[model.Fingerprint]time.Time{}
	for _, alert := range s.alertmanager.Active() {
		key := alert.Fingerprint()
		since, wasActive := s.activeSince[key]
		if !wasActive {
			since = time.Now()
		}
		activeSince[key] = since

		_, wasNotified := s.notified[key]
		if !wasNotified && time.Since(since) >= groupWait {
			s.notified[key] = notice{labels: labelsOf(alert), firing: true}
			notices = append(notices, s.notified[key])
		}
	}
	s.activeSince = activeSince

	for key, last := range s.notified {
		if _, isActive := activeSince[key]; !isActive {
			notices = append(notices, notice{labels: last.labels})
			delete(s.notified, key)
		}
	}
	return notices
}

func labelsOf(alert model.Alert) map[string]string {
	labels := map[string]string{}
	for name, value := range alert.Labels {
		labels[string(name)] = string(value)
	}
	return labels
}

// requireNoStaleOutage takes a cluster that has been whole for longer than keep_firing_for.
func (s *virtualStage) requireNoStaleOutage(t *testing.T, c *chaos) {
	for _, alert := range s.alertmanager.Active() {
		if alert.Labels["class"] == "outage" {
			assert.Equal(t, "KafkaOutageRecurring", alert.Name(), "it still fires after:\n%s", &c.log)
		}
	}
}
