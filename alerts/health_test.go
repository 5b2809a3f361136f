package alerts

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const heartbeatRule = `{alert: Heartbeat, expr: vector(1), labels: {severity: none}}`

func TestARefusedPushBacksOffIsReportedAndDelaysNoNewAlert(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(0)
		f.peer.AnswerPosts(http.StatusBadRequest)
		service := f.newService(t, heartbeatRule, "{alert: Hot, expr: heat > 0}")
		start(t, service)

		time.Sleep(time.Hour + time.Second)
		assert.InDelta(t, 60, f.peer.Posts(), 5)
		want := []string{"alerts do not reach http://alertmanager: it answered 400 Bad Request"}
		assert.Equal(t, want, service.Latest().Value.Troubles)
		assert.Zero(t, f.gauge(t, pushSuccessMetric))

		f.heat.Store(1)
		assert.True(t, f.activeAfter(defaultInterval, "Hot"))

		f.peer.AnswerPosts(http.StatusOK)
		time.Sleep(resendInterval + retryInterval)
		assert.Empty(t, service.Latest().Value.Troubles)
		assert.InDelta(t, 1, f.gauge(t, pushSuccessMetric), 0)
	})
}

func TestAnEvaluationThatDoesNotEndStopsOnlyTheHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		service := f.newService(t, heartbeatRule, "{alert: Hot, expr: heat > 0}")
		hangsAt := time.Now().Add(time.Minute)
		service.view = func() View {
			if time.Now().After(hangsAt) {
				<-t.Context().Done()
			}
			return f.view()
		}
		start(t, service)
		require.True(t, f.activeAfter(time.Minute, "Heartbeat"))

		assert.False(t, f.activeAfter(heartbeatLifetime, "Heartbeat"))
		assert.True(t, f.activeAfter(0, "Hot"))
		want := []string{"the rules are 3m45s late, as an evaluation has not ended"}
		assert.Equal(t, want, service.Latest().Value.Troubles)
		assert.InDelta(t, hangsAt.Unix(), f.gauge(t, evaluatedMetric), 0)
	})
}
