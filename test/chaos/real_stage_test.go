//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

// The time-outs are Kafka's defaults, which the harness would shorten.
const realSettings = `
broker.session.timeout.ms=9000
broker.heartbeat.interval.ms=2000
offsets.topic.num.partitions=2
`

// realStage has Kafka, Alertmanager and the built program.
type realStage struct {
	*harness.Kafka
	t            *testing.T
	alertmanager *harness.Alertmanager
	daemons      []*realDaemon
	// heard counts the notifications that notices has returned, by receiver.
	heard map[string]int
}

// realDaemon has a listener of its own on each broker, behind its link.
type realDaemon struct {
	*harness.Daemon
	link      *link
	bootstrap []string
}

func newRealStage(t *testing.T, daemons int) *realStage {
	s := &realStage{t: t, alertmanager: harness.StartAlertmanager(t, 2*realHaste), heard: map[string]int{}}
	for range daemons {
		s.daemons = append(s.daemons, &realDaemon{link: newLink()})
	}
	s.Kafka = harness.StartKafka(t, harness.KafkaOptions{
		Settings:       realSettings,
		BrokerSettings: s.addListeners,
	})
	setUp(s)
	batch := s.startGroups()

	for i, d := range s.daemons {
		s.setDaemon(i, watching)
		d.Await(t, `kafka_consumergroup_members{consumergroup="batch"} 1`)
	}
	batch.Leave()
	return s
}

func (s *realStage) addListeners(_ int32, plainAddress string) string {
	listeners := "listeners=PLAINTEXT://" + plainAddress
	advertised := "advertised.listeners=PLAINTEXT://" + plainAddress
	protocols := "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT"
	for i, d := range s.daemons {
		address := harness.FreeAddress()
		dial := d.link.dialer(new(net.Dialer).DialContext)
		proxy := harness.ForwardBy(s.t, func() (net.Conn, error) { return dial(s.t.Context(), "tcp", address) })
		d.bootstrap = append(d.bootstrap, proxy)

		listeners += fmt.Sprintf(",DAEMON%d://%s", i, address)
		advertised += fmt.Sprintf(",DAEMON%d://%s", i, proxy)
		protocols += fmt.Sprintf(",DAEMON%d:PLAINTEXT", i)
	}
	return strings.Join([]string{listeners, advertised, protocols}, "\n")
}

// startGroups has one member that hangs, one that is hours behind and commits when it can, and the one returned.
func (s *realStage) startGroups() (batch harness.Member) {
	s.ProduceAt("replicated", 0, 5000, time.Now().Add(-2*time.Hour))
	for _, group := range []string{"hung", "batch", "behind"} {
		s.Commit(group, "replicated", 0, 0)
	}
	s.AddMember(s.t, "hung", cluster.ClassicGroup, "replicated")

	behind := s.NewClient(s.t, harness.GroupOptions("behind", "replicated")...)
	behind.PauseFetchTopics("replicated")
	var committed int64
	harness.Every(s.t, time.Second, func() {
		ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Second)
		defer cancel()
		committed++
		offsets := map[string]map[int32]kgo.EpochOffset{"replicated": {0: {Epoch: -1, Offset: committed}}}
		behind.CommitOffsetsSync(ctx, offsets, nil)
	})
	return s.AddMember(s.t, "batch", cluster.ClassicGroup, "replicated")
}

func (s *realStage) setDaemon(index int, state daemonState) {
	d := s.daemons[index]
	switch state {
	case dead:
		d.Kill()
	case suspended:
		d.Signal(syscall.SIGSTOP)
	case cutOff:
		d.link.set(cutOff)
	case watching:
		d.link.set(watching)
		if d.Daemon == nil || d.Exited() {
			d.Daemon = s.startDaemon(d.bootstrap)
		}
		d.Signal(syscall.SIGCONT)
	}
}

func (s *realStage) startDaemon(bootstrap []string) *harness.Daemon {
	return harness.StartDaemon(s.t, strings.Join(bootstrap, ","),
		harness.Haste(realHaste),
		harness.HastenedRules(s.t, realHaste),
		"LOOKOUT_OFFSETS_INTERVAL=2s",
		"LOOKOUT_ALERTMANAGER_URLS=http://"+s.alertmanager.Address,
		"LOOKOUT_ALERT_LABELS=cluster:chaos,instance:chaos",
	)
}

func (s *realStage) setAlertmanager(up bool) {
	if up {
		s.alertmanager.Restart(s.t)
	} else {
		s.alertmanager.Kill()
	}
}

func (s *realStage) notices() []notice {
	var notices []notice
	for _, receiver := range []string{"pager", "tickets"} {
		all := s.alertmanager.Notifications(receiver)
		for _, notification := range all[s.heard[receiver]:] {
			notices = append(notices, noticesIn(notification)...)
		}
		s.heard[receiver] = len(all)
	}
	return notices
}

// noticesIn puts the firing alerts first, as one of them may take over the cause of one that is resolved.
func noticesIn(notification harness.Notification) []notice {
	var firing, resolved []notice
	for _, alert := range notification.Alerts {
		if alert.Status == "firing" {
			firing = append(firing, notice{labels: alert.Labels, firing: true})
		} else {
			resolved = append(resolved, notice{labels: alert.Labels})
		}
	}
	return append(firing, resolved...)
}
