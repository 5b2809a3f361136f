// Package alertmanagertest is Alertmanager's store of alerts in memory, for tests in virtual time.
package alertmanagertest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/prometheus/common/model"
)

// Alertmanager answers API v2 as an http.RoundTripper. It is safe for concurrent use.
type Alertmanager struct {
	mu     sync.Mutex
	down   bool
	status int
	stored map[model.Fingerprint]model.Alert
	posts  int
}

// New returns one that is up and empty.
func New() *Alertmanager {
	return &Alertmanager{status: http.StatusOK, stored: map[model.Fingerprint]model.Alert{}}
}

// RoundTrip implements http.RoundTripper.
func (a *Alertmanager) RoundTrip(request *http.Request) (*http.Response, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.down {
		return nil, errors.New("connection refused")
	}

	recorder := httptest.NewRecorder()
	var err error
	if request.Method == http.MethodGet {
		err = json.NewEncoder(recorder).Encode(a.active())
	} else {
		err = a.post(request)
		recorder.WriteHeader(a.status)
	}

	response := recorder.Result()
	response.Request = request
	return response, err
}

func (a *Alertmanager) post(request *http.Request) error {
	a.posts++
	var alerts []model.Alert
	if err := json.NewDecoder(request.Body).Decode(&alerts); err != nil {
		return err
	}
	for _, alert := range alerts {
		a.stored[alert.Fingerprint()] = merge(a.stored[alert.Fingerprint()], alert)
	}
	return nil
}

// merge joins alerts whose times overlap: the earlier start holds, and the later end unless the new one resolves it.
func merge(old, alert model.Alert) model.Alert {
	isWithin := func(at time.Time) bool { return at.After(old.StartsAt) && at.Before(old.EndsAt) }
	if !isWithin(alert.StartsAt) && !isWithin(alert.EndsAt) {
		return alert
	}
	if old.StartsAt.Before(alert.StartsAt) {
		alert.StartsAt = old.StartsAt
	}
	if old.EndsAt.After(alert.EndsAt) && (!alert.Resolved() || old.Resolved()) {
		alert.EndsAt = old.EndsAt
	}
	return alert
}

func (a *Alertmanager) active() []model.Alert {
	var active []model.Alert
	for _, alert := range a.stored {
		if !alert.Resolved() {
			active = append(active, alert)
		}
	}
	return active
}

// Active returns the alerts that have not ended.
func (a *Alertmanager) Active() []model.Alert {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.active()
}

// SetDown also empties its memory, as a restart does.
func (a *Alertmanager) SetDown(down bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.down = down
	clear(a.stored)
}

// AnswerPosts sets the status of its replies. It goes on storing alerts, as it does the valid ones of a bad batch.
func (a *Alertmanager) AnswerPosts(status int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.status = status
}

// Posts counts the pushes that have reached it.
func (a *Alertmanager) Posts() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.posts
}
