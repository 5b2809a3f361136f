package harness

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

// Notification is one call of the webhook.
type Notification struct {
	Receiver string
	GroupKey string
	Alerts   []NotifiedAlert
	At       time.Time
}

// NotifiedAlert is one alert in a notification.
type NotifiedAlert struct {
	Status      string
	Labels      map[string]string
	Annotations map[string]string
	StartsAt    time.Time
}

// Alertmanager runs with the shipped configuration, and a webhook that records.
type Alertmanager struct {
	*Process
	Address string
	config  string

	mu            sync.Mutex
	notifications []Notification
}

// StartAlertmanager starts it, so many times quicker than shipped.
func StartAlertmanager(t testing.TB, haste int) *Alertmanager {
	t.Helper()
	a := &Alertmanager{Address: FreeAddress()}
	webhook := httptest.NewServer(http.HandlerFunc(a.record))
	t.Cleanup(webhook.Close)

	addresses := strings.NewReplacer("http://127.0.0.1:5001", webhook.URL)
	a.config = writeDeployed(t, "alertmanager.yml", haste, addresses)
	a.Restart(t)
	return a
}

func (a *Alertmanager) record(_ http.ResponseWriter, r *http.Request) {
	notification := Notification{At: time.Now()}
	if err := json.NewDecoder(r.Body).Decode(&notification); err != nil {
		return
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.notifications = append(a.notifications, notification)
}

// Restart starts it again, with its memory empty.
func (a *Alertmanager) Restart(t testing.TB) {
	t.Helper()
	cmd := exec.Command(
		"prometheus-alertmanager",
		"--config.file="+a.config,
		"--storage.path="+t.TempDir(),
		"--web.listen-address="+a.Address,
		"--cluster.listen-address=",
	)
	a.Process = Start(t, "Alertmanager", cmd)
	awaitHTTP(t, a.Process, "http://"+a.Address+"/-/ready")
}

// Notifications returns what the named receiver has been sent.
func (a *Alertmanager) Notifications(receiver string) []Notification {
	a.mu.Lock()
	defer a.mu.Unlock()

	var received []Notification
	for _, notification := range a.notifications {
		if notification.Receiver == receiver {
			received = append(received, notification)
		}
	}
	return received
}

// Incidents returns the distinct groups in which alerts of a class have paged.
func (a *Alertmanager) Incidents(class string) []string {
	var keys []string
	for _, notification := range a.Notifications("pager") {
		if notification.Alerts[0].Labels["class"] == class && !slices.Contains(keys, notification.GroupKey) {
			keys = append(keys, notification.GroupKey)
		}
	}
	return keys
}

// Find returns the first notification that brought an alert with this status to a receiver.
func (a *Alertmanager) Find(receiver, status, name string) (Notification, NotifiedAlert, bool) {
	for _, notification := range a.Notifications(receiver) {
		for _, alert := range notification.Alerts {
			if alert.Status == status && alert.Labels["alertname"] == name {
				return notification, alert, true
			}
		}
	}
	return Notification{}, NotifiedAlert{}, false
}

// Await waits until Find succeeds.
func (a *Alertmanager) Await(t testing.TB, receiver, status, name string) (Notification, NotifiedAlert) {
	t.Helper()
	Until(t, name+" is "+status+" at "+receiver, func() bool {
		_, _, found := a.Find(receiver, status, name)
		return found
	})
	notification, alert, _ := a.Find(receiver, status, name)
	return notification, alert
}

// Active describes the alerts that it holds, without the target's labels.
func (a *Alertmanager) Active(t testing.TB) []string {
	t.Helper()
	body, err := Get("http://" + a.Address + "/api/v2/alerts")
	require.NoError(t, err)
	var found []struct{ Labels model.LabelSet }
	require.NoError(t, json.Unmarshal([]byte(body), &found))

	var active []string
	for _, alert := range found {
		for _, name := range []model.LabelName{"job", "instance", "cluster"} {
			delete(alert.Labels, name)
		}
		active = append(active, alert.Labels.String())
	}
	slices.Sort(active)
	return active
}
