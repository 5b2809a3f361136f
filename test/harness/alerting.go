package harness

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
)

var pace = regexp.MustCompile(`(?:_interval|group_wait): (\w+)`)

// deployed returns a shipped configuration with other addresses, and so many times quicker.
func deployed(t testing.TB, name string, haste int, replacements ...string) string {
	text := strings.NewReplacer(replacements...).Replace(ReadFile(t, Path("deploy/"+name)))
	return WriteFile(t, name, pace.ReplaceAllStringFunc(text, func(setting string) string {
		key, value, _ := strings.Cut(setting, " ")
		duration, err := model.ParseDuration(value)
		require.NoError(t, err)
		return key + " " + (duration / model.Duration(haste)).String()
	}))
}

// Notification is one call of the webhook.
type Notification struct {
	Receiver, GroupKey string
	Alerts             []NotifiedAlert
	At                 time.Time
}

// NotifiedAlert is one alert in a notification.
type NotifiedAlert struct {
	Status              string
	Labels, Annotations map[string]string
	StartsAt            time.Time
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
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		notification := Notification{At: time.Now()}
		if json.NewDecoder(r.Body).Decode(&notification) == nil {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.notifications = append(a.notifications, notification)
		}
	}))
	t.Cleanup(webhook.Close)
	a.config = deployed(t, "alertmanager.yml", haste, "http://127.0.0.1:5001", webhook.URL)
	a.Restart(t)
	return a
}

// Restart starts it again, with its memory empty.
func (a *Alertmanager) Restart(t testing.TB) {
	t.Helper()
	a.Process = Start(t, "Alertmanager", exec.Command("prometheus-alertmanager", "--config.file="+a.config,
		"--storage.path="+t.TempDir(), "--web.listen-address="+a.Address, "--cluster.listen-address="))
	awaitHTTP(t, a.Process, "http://"+a.Address+"/-/ready")
}

// Notifications returns what the named receiver has been sent.
func (a *Alertmanager) Notifications(receiver string) []Notification {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.notifications), func(n Notification) bool { return n.Receiver != receiver })
}

// Incidents returns the distinct groups in which alerts of a class have paged.
func (a *Alertmanager) Incidents(class string) (keys []string) {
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
func (a *Alertmanager) Await(t testing.TB, receiver, status, name string) (notification Notification, alert NotifiedAlert) {
	t.Helper()
	Until(t, name+" is "+status+" at "+receiver, func() (found bool) {
		notification, alert, found = a.Find(receiver, status, name)
		return found
	})
	return notification, alert
}

// Active describes the alerts that it holds, without the target's labels.
func (a *Alertmanager) Active(t testing.TB) (active []string) {
	t.Helper()
	body, err := Get("http://" + a.Address + "/api/v2/alerts")
	require.NoError(t, err)
	var found []struct{ Labels model.LabelSet }
	require.NoError(t, json.Unmarshal([]byte(body), &found))
	for _, alert := range found {
		for _, name := range []model.LabelName{"job", "instance", "cluster"} {
			delete(alert.Labels, name)
		}
		active = append(active, alert.Labels.String())
	}
	slices.Sort(active)
	return active
}

// Prometheus runs with the shipped configuration and rules.
type Prometheus struct {
	*Process
	Address string
}

// StartPrometheus has it scrape the daemon and page through Alertmanager, so many times quicker than shipped.
func StartPrometheus(t testing.TB, daemon *Daemon, alertmanager *Alertmanager, haste int) *Prometheus {
	t.Helper()
	rules := WriteFile(t, "rules.yml", string(alerts.Hasten(alerts.Shipped(), haste)))
	config := deployed(t, "prometheus.yml", haste, "../alerts/rules.yml", rules, "localhost:9308", daemon.Address, "localhost:9093", alertmanager.Address)
	return RunPrometheus(t, config, "--rules.alert.resend-delay="+(time.Minute/time.Duration(haste)).String())
}

// RunPrometheus starts it with any configuration.
func RunPrometheus(t testing.TB, config string, flags ...string) *Prometheus {
	t.Helper()
	p := &Prometheus{Address: FreeAddress()}
	p.Process = Start(t, "Prometheus", exec.Command("prometheus",
		append(flags, "--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+p.Address)...))
	awaitHTTP(t, p.Process, "http://"+p.Address+"/-/ready")
	return p
}

// Query evaluates an expression now.
func (p *Prometheus) Query(t testing.TB, expression string) model.Vector {
	t.Helper()
	body, err := Get("http://" + p.Address + "/api/v1/query?query=" + url.QueryEscape(expression))
	require.NoError(t, err)
	var reply struct{ Data struct{ Result model.Vector } }
	require.NoError(t, json.Unmarshal([]byte(body), &reply))
	return reply.Data.Result
}

// Await waits until an expression has a result.
func (p *Prometheus) Await(t testing.TB, expression string) {
	t.Helper()
	Until(t, expression, func() bool { return len(p.Query(t, expression)) > 0 })
}
