package alerts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

const (
	requestTimeout   = 10 * time.Second
	alertsPerRequest = 1000
	// An alert outlives a daemon that is away for up to this long.
	alertLifetime = time.Hour
	// The heartbeat outlives only a restart.
	heartbeatLifetime = 4 * time.Minute
	// Far more than our own alerts could fill.
	replyLimit = 256 << 20
)

// alertmanager speaks API v2 to one peer.
type alertmanager struct {
	url          *url.URL
	client       *http.Client
	generatorURL string
}

type wireAlert struct {
	Labels       labels.Labels     `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

// statusError is a reply that is not a success.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", int(s), http.StatusText(int(s)))
}

// isRefusal reports whether asking again would get the same answer.
func isRefusal(err error) bool {
	status, answered := errors.AsType[statusError](err)
	return answered && status < http.StatusInternalServerError && status != http.StatusTooManyRequests
}

// name identifies the peer without the credentials that a URL can hold.
func (a alertmanager) name() string {
	public := url.URL{Scheme: a.url.Scheme, Host: a.url.Host, Path: a.url.Path}
	return public.String()
}

// post sends every batch, also after one is refused: the others may be valid.
func (a alertmanager) post(ctx context.Context, alerts []wireAlert) error {
	var lastRefusal error
	for batch := range slices.Chunk(alerts, alertsPerRequest) {
		err := a.postBatch(ctx, batch)
		if _, refused := errors.AsType[statusError](err); refused {
			lastRefusal = err
			continue
		}
		if err != nil {
			return err
		}
	}
	return lastRefusal
}

func (a alertmanager) postBatch(ctx context.Context, batch []wireAlert) error {
	body, err := json.Marshal(batch)
	if err != nil {
		return err
	}

	_, err = a.do(ctx, http.MethodPost, nil, body)
	return err
}

func (a alertmanager) toWire(alert *Alert) wireAlert {
	endsAt := alert.ResolvedAt
	if alert.Firing() {
		endsAt = alert.expiresAt()
	}
	return wireAlert{
		Labels:       alert.Labels,
		Annotations:  alert.Annotations(),
		StartsAt:     alert.FiredAt,
		EndsAt:       endsAt,
		GeneratorURL: a.generatorURL,
	}
}

// storedAlerts holds what Alertmanager has, by the hash of the labels.
type storedAlerts map[uint64]wireAlert

func (s storedAlerts) alerts() []Alert {
	alerts := make([]Alert, 0, len(s))
	for _, stored := range s {
		alert := newAlert(stored.Labels, stored.StartsAt)
		alert.FiredAt = stored.StartsAt
		alert.seenAt = stored.EndsAt.Add(-alert.lifetime())
		alert.restoredTexts = stored.Annotations
		alerts = append(alerts, *alert)
	}
	return alerts
}

// active reads back the alerts that carry the target's labels, silenced ones too.
func (a alertmanager) active(ctx context.Context, target labels.Labels) (storedAlerts, error) {
	filter := fmt.Sprintf("%s=%q", model.InstanceLabel, target.Get(model.InstanceLabel))
	reply, err := a.do(ctx, http.MethodGet, url.Values{"filter": {filter}}, nil)
	if err != nil {
		return nil, err
	}
	var found []wireAlert
	if err := json.Unmarshal(reply, &found); err != nil {
		return nil, fmt.Errorf("the reply is not a list of alerts: %w", err)
	}

	alerts := storedAlerts{}
	for _, stored := range found {
		if stored.EndsAt.After(time.Now()) && hasLabels(stored.Labels, target) {
			alerts[stored.Labels.Hash()] = stored
		}
	}
	return alerts, nil
}

func hasLabels(all, wanted labels.Labels) bool {
	hasAll := true
	wanted.Range(func(label labels.Label) {
		if all.Get(label.Name) != label.Value {
			hasAll = false
		}
	})
	return hasAll
}

// do makes one request. Its errors never hold the URL, which may have a password or a token in it.
func (a alertmanager) do(ctx context.Context, method string, query url.Values, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	endpoint := a.url.JoinPath("api/v2/alerts")
	if query != nil {
		maps.Copy(query, endpoint.Query())
		endpoint.RawQuery = query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")

	response, err := a.client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The wrapper repeats the URL.
	}
	defer response.Body.Close()

	// A redirect turns a POST into a GET, which succeeds and stores nothing.
	if response.Request.Method != method {
		return nil, errors.New("it redirects: give the final URL")
	}
	if response.StatusCode < http.StatusOK || response.StatusCode >= http.StatusMultipleChoices {
		return nil, statusError(response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, replyLimit))
}
