package alerts

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runAndSave returns what a daemon saves when it is stopped after so long.
func (f *fixture) runAndSave(t *testing.T, duration time.Duration, rules ...string) Saved {
	service := f.newService(t, rules...)
	stop := start(t, service)
	time.Sleep(duration + time.Second)
	stop()
	return service.Save("")
}

func (f *fixture) resume(t *testing.T, saved Saved, rules ...string) *Service {
	service := f.newService(t, rules...)
	service.Restore("", saved)
	assert.Equal(t, saved, service.Save(""), "a save before the first evaluation loses nothing")
	start(t, service)
	synctest.Wait()
	return service
}

func TestASavedWaitGoesOnWhateverTheClockHasDone(t *testing.T) {
	for _, away := range []time.Duration{-time.Hour, 0, 30 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(1)
			saved := f.runAndSave(t, 6*time.Minute, hotRule)
			saved.At -= away.Milliseconds()
			saved.Alerts[0].ActiveAt -= away.Milliseconds()

			f.resume(t, saved, hotRule)
			assert.False(t, f.activeAfter(4*time.Minute-time.Second, "Hot"), away)
			assert.True(t, f.activeAfter(time.Second, "Hot"), away)
		})
	}
}

func TestASavedAlertThatIsOverKeepsItsTextsAndResolves(t *testing.T) {
	for _, hasTexts := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(7)
			saved := f.runAndSave(t, 11*time.Minute, hotRule)
			require.NotEmpty(t, saved.Alerts[0].Texts)
			if !hasTexts {
				saved.Alerts[0].Texts = nil
			}

			f.heat.Store(0)
			service := f.resume(t, saved, hotRule)
			assert.Equal(t, "7 at kafka:9092", service.Latest().Value.Alerts[0].Annotations()["summary"])
			assert.True(t, f.staysHot(time.Minute))
			assert.False(t, f.activeAfter(time.Minute+defaultInterval, "Hot"))
		})
	}
}

func TestASavedAlertThatAlertmanagerLacksIsSentOnlyIfItsConditionHolds(t *testing.T) {
	for _, heat := range []int64{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			saved := newFixture(1).runAndSave(t, 11*time.Minute, hotRule)
			f := newFixture(heat)
			f.resume(t, saved, hotRule)
			assert.Equal(t, heat > 0, f.activeAfter(time.Second, "Hot"))
		})
	}
}

func TestASavedAlertWhoseRuleIsGoneResolves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		saved := f.runAndSave(t, 11*time.Minute, hotRule)
		f.resume(t, saved, "{alert: Other, expr: heat > 5}")
		assert.False(t, f.activeAfter(time.Second, "Hot"))
	})
}

func TestASavedWaitOutlastsTheFirstPolls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		saved := f.runAndSave(t, 9*time.Minute, hotRule)

		f.heat.Store(0)
		f.starting.Store(true)
		f.resume(t, saved, hotRule)
		f.heat.Store(1)
		f.starting.Store(false)
		assert.True(t, f.activeAfter(time.Minute, "Hot"))
	})
}
