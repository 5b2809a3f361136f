package alerts

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAlertIsPendingThenFiresLingersAndResolves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(7)
		start(t, f.newService(t, hotRule))
		assert.False(t, f.activeAfter(10*time.Minute-time.Second, "Hot"))

		first := f.alertAfter(time.Second, "Hot")
		assert.True(t, isActive(first))
		assert.EqualValues(t, "7 at kafka:9092", first.Annotations["summary"])
		assert.Equal(t, alertLifetime, time.Until(first.EndsAt))

		f.heat.Store(9)
		later := f.alertAfter(time.Hour, "Hot")
		assert.True(t, isActive(later))
		assert.Equal(t, first.StartsAt, later.StartsAt)
		assert.EqualValues(t, "9 at kafka:9092", later.Annotations["summary"])
		assert.InDelta(t, 61, f.peer.Posts(), 1, "it is sent each minute")

		f.heat.Store(0)
		assert.True(t, f.activeAfter(2*time.Minute, "Hot"))
		assert.False(t, f.activeAfter(15*time.Second, "Hot"))

		postsAtResolution := f.peer.Posts()
		assert.False(t, f.activeAfter(time.Hour, "Hot"))
		assert.Equal(t, postsAtResolution, f.peer.Posts(), "a resolution is sent once")
	})
}

func TestDowntimeLosesNoAlertAndLeaksNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		f.peer.SetDown(true)
		stop := start(t, f.newService(t, hotRule))
		assert.False(t, f.activeAfter(35*time.Minute, "Hot"))

		f.peer.SetDown(false)
		assert.True(t, f.activeAfter(retryInterval, "Hot"))

		stop()
		log := f.log.String()
		assert.Regexp(t, `^.*Push failed.*\n(.*Push still fails.*\n){2}.*Push recovered.*\n$`, log)
		assert.NotContains(t, log, "marker")
	})
}

func TestARestartNeitherResolvesNorFiresAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		stop := start(t, f.newService(t, hotRule))
		first := f.alertAfter(11*time.Minute, "Hot")
		stop()

		start(t, f.newService(t, hotRule))
		for range 12 {
			alert := f.alertAfter(time.Minute, "Hot")
			require.True(t, isActive(alert))
			require.Equal(t, first.StartsAt, alert.StartsAt)
		}
	})
}

func TestAReloadKeepsStateAndResolvesWhatWasRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		service := f.newService(t, hotRule, "{record: doubled, expr: 2 * heat}", "{alert: Removed, expr: doubled == 2}")
		start(t, service)
		assert.True(t, f.activeAfter(11*time.Minute, "Removed"))

		service.Reload(mustParse(t, ruleFile(hotRule)))
		assert.False(t, f.activeAfter(time.Second, "Removed"))
		assert.True(t, f.activeAfter(5*time.Minute, "Hot"))
	})
}

func TestLatestHasTheAlertsAndTheErrorOfTheLastEvaluation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// While there is heat, its left side has two series for the one on its right.
		const brokenRule = `{alert: Broken, expr: "(heat > 0 or up) + on () up"}`
		f := newFixture(1)
		service := f.newService(t, hotRule, brokenRule)
		assert.False(t, service.Latest().Known)

		// By then the sender has also restored what Alertmanager had, which must not clear the error.
		start(t, service)
		synctest.Wait()
		latest := service.Latest()
		require.True(t, latest.Known)
		assert.ErrorContains(t, latest.Value.Err, `rule "Broken"`)
		assert.Zero(t, f.gauge(t, successMetric))
		require.Len(t, latest.Value.Alerts, 1)
		assert.Equal(t, "Hot", latest.Value.Alerts[0].Name())

		f.heat.Store(0)
		time.Sleep(defaultInterval)
		synctest.Wait()
		assert.NoError(t, service.Latest().Value.Err)
	})
}

func TestAnAlertOutlivesADaemonThatIsAwayAndComesBackBlind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		stop := start(t, f.newService(t, hotRule))
		require.True(t, f.activeAfter(11*time.Minute, "Hot"))
		stop()
		assert.True(t, f.staysHot(50*time.Minute))

		f.heat.Store(0)
		f.blind.Store(true)
		start(t, f.newService(t, hotRule))
		assert.True(t, f.staysHot(2*time.Hour))

		f.blind.Store(false)
		assert.False(t, f.activeAfter(2*time.Minute+defaultInterval, "Hot"))
	})
}

func TestARecoveryIsNotSentWhileTheCauseCouldBeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		start(t, f.newService(t, hotRule))
		time.Sleep(11 * time.Minute)
		f.heat.Store(0)
		time.Sleep(time.Minute)

		f.blind.Store(true)
		assert.True(t, f.staysHot(20*time.Minute))
		f.blind.Store(false)
		assert.False(t, f.activeAfter(defaultInterval, "Hot"))
	})
}

func TestAChangePagesAsSoonAsItsWaitIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(0)
		start(t, f.newService(t, "{alert: Hot, expr: heat > 0, for: 10s, labels: {severity: critical}}"))
		time.Sleep(8 * time.Second)

		f.heat.Store(1)
		f.changed.Raise()
		assert.False(t, f.activeAfter(10*time.Second-time.Millisecond, "Hot"))
		assert.True(t, f.activeAfter(time.Millisecond, "Hot"))
	})
}
