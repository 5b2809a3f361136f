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
	// An alert lasts this long without being sent again, which covers a restart.
	alertLifetime = 4 * time.Minute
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

// name identifies the peer without the credentials that a URL can hold.
func (a alertmanager) name() string {
	return (&url.URL{Scheme: a.url.Scheme, Host: a.url.Host, Path: a.url.Path}).String()
}

// post sends every batch, also after one is refused: the others may be valid.
func (a alertmanager) post(ctx context.Context, alerts []Alert) (err error) {
	for batch := range slices.Chunk(alerts, alertsPerRequest) {
		body, texts := make([]wireAlert, len(batch)), annotate(batch)
		for i, alert := range batch {
			body[i] = wireAlert{alert.Labels, texts[i], alert.FiredAt, alert.ResolvedAt, a.generatorURL}
			if alert.Firing() {
				body[i].EndsAt = time.Now().Add(alertLifetime)
			}
		}
		encoded, _ := json.Marshal(body) // Strings and times always encode.
		_, failure := a.do(ctx, http.MethodPost, nil, encoded)
		if _, refused := errors.AsType[statusError](failure); failure != nil && !refused {
			return failure
		} else if failure != nil {
			err = failure
		}
	}
	return err
}

// active reads back the alerts that carry the target's labels, silenced ones too.
func (a alertmanager) active(ctx context.Context, target labels.Labels) ([]Alert, error) {
	filter := fmt.Sprintf("%s=%q", model.InstanceLabel, target.Get(model.InstanceLabel))
	reply, err := a.do(ctx, http.MethodGet, url.Values{"filter": {filter}}, nil)
	if err != nil {
		return nil, err
	}
	var found []wireAlert
	if err := json.Unmarshal(reply, &found); err != nil {
		return nil, fmt.Errorf("the reply is not a list of alerts: %w", err)
	}
	var alerts []Alert
	for _, alert := range found {
		ours := alert.EndsAt.After(time.Now())
		target.Range(func(label labels.Label) { ours = ours && alert.Labels.Get(label.Name) == label.Value })
		if ours {
			restored := newAlert(alert.Labels, alert.StartsAt)
			restored.fixed, restored.FiredAt = alert.Annotations, alert.StartsAt
			alerts = append(alerts, *restored)
		}
	}
	return alerts, nil
}

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", int(s), http.StatusText(int(s)))
}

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
	if response.StatusCode/100 != 2 {
		return nil, statusError(response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, replyLimit))
}
