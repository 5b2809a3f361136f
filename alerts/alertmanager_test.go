package alerts

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/model"
)

// fakeAlertmanager is an Alertmanager in memory, which keeps one alert of each name.
type fakeAlertmanager struct {
	mu     sync.Mutex
	down   bool
	stored map[string]wireAlert
	posts  int
}

func newFakeAlertmanager() *fakeAlertmanager {
	return &fakeAlertmanager{stored: map[string]wireAlert{}}
}

func (f *fakeAlertmanager) RoundTrip(request *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()

	if f.down {
		return nil, errors.New("connection refused")
	}

	recorder := httptest.NewRecorder()
	if request.Method == http.MethodGet {
		f.list(recorder)
	} else {
		f.store(recorder, request)
	}

	response := recorder.Result()
	response.Request = request
	return response, nil
}

func (f *fakeAlertmanager) list(writer http.ResponseWriter) {
	alerts := slices.Collect(maps.Values(f.stored))
	if err := json.NewEncoder(writer).Encode(alerts); err != nil {
		writer.WriteHeader(http.StatusInternalServerError)
	}
}

func (f *fakeAlertmanager) store(writer http.ResponseWriter, request *http.Request) {
	f.posts++

	var alerts []wireAlert
	if err := json.NewDecoder(request.Body).Decode(&alerts); err != nil {
		writer.WriteHeader(http.StatusBadRequest)
		return
	}
	for _, alert := range alerts {
		f.stored[alert.Labels.Get(model.AlertNameLabel)] = alert
	}
}

// setDown also empties its memory, as a restart does.
func (f *fakeAlertmanager) setDown(down bool) {
	f.mu.Lock()
	defer f.mu.Unlock()

	f.down = down
	clear(f.stored)
}

func (f *fakeAlertmanager) postCount() int {
	f.mu.Lock()
	defer f.mu.Unlock()

	return f.posts
}

// alertAfter lets time pass, and returns the alert as it is then stored.
func (f *fakeAlertmanager) alertAfter(duration time.Duration, name string) wireAlert {
	time.Sleep(duration)
	synctest.Wait()

	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored[name]
}

func (f *fakeAlertmanager) activeAfter(duration time.Duration, name string) bool {
	return isActive(f.alertAfter(duration, name))
}

func isActive(alert wireAlert) bool {
	return alert.EndsAt.After(time.Now())
}
