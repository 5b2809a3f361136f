package alerts

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADaemonThatSeesLessResolvesNothingThatTheOtherSees(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newFixture(1)
		start(t, first.newService(t, hotRule))
		require.True(t, first.activeAfter(11*time.Minute, "Hot"))

		start(t, first.another(0).newService(t, hotRule))
		assert.True(t, first.staysHot(30*time.Minute))

		first.heat.Store(0)
		assert.False(t, first.activeAfter(2*time.Minute+defaultInterval, "Hot"))
	})
}

func TestTwoDaemonsResolveAnAlertOnce(t *testing.T) {
	for offset := time.Duration(0); offset < resendInterval; offset += 7 * time.Second {
		synctest.Test(t, func(t *testing.T) {
			first := newFixture(1)
			second := first.another(1)
			start(t, first.newService(t, hotRule))
			time.Sleep(offset)
			start(t, second.newService(t, hotRule))
			time.Sleep(12 * time.Minute)

			first.heat.Store(0)
			time.Sleep(20 * time.Second)
			second.heat.Store(0)
			require.False(t, first.staysHot(3*time.Minute))
			for range 600 {
				require.False(t, first.activeAfter(time.Second, "Hot"), "started %s apart", offset)
			}
		})
	}
}

func TestADaemonThatCannotNameTheGroupsKeepsTheOthersText(t *testing.T) {
	const rule = `{alert: Hot, expr: heat > 0, labels: {severity: critical, class: outage},
		annotations: {summary: '{{ range query "heat" }}{{ .Value }} groups{{ end }}'}}`

	synctest.Test(t, func(t *testing.T) {
		knowing := newFixture(7)
		start(t, knowing.newService(t, rule))
		time.Sleep(20 * time.Second)

		late := knowing.another(1)
		late.lacksGroups = true
		start(t, late.newService(t, rule))
		for range 600 {
			require.EqualValues(t, "7 groups", late.alertAfter(time.Second, "Hot").Annotations["summary"])
		}
	})
}

func TestADaemonThatIsAloneGoesOnUpdatingItsText(t *testing.T) {
	const rule = `{alert: Hot, expr: heat > 0, labels: {severity: critical, class: outage},
		annotations: {summary: '{{ range query "heat" }}{{ .Value }} brokers{{ end }}'}}`

	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		f.lacksGroups = true
		start(t, f.newService(t, rule))
		time.Sleep(2 * time.Minute)
		f.heat.Store(2)
		assert.EqualValues(t, "2 brokers", f.alertAfter(2*time.Minute, "Hot").Annotations["summary"])
	})
}

func TestADaemonWhoseEvaluationHangsResolvesNothingThatTheOtherSees(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newFixture(1)
		start(t, first.newService(t, hotRule))
		time.Sleep(20 * time.Second)

		second := first.another(1)
		service := second.newService(t, hotRule)
		hangAt := time.Now().Add(15 * time.Minute)
		service.view = func() View {
			if time.Now().After(hangAt) {
				<-t.Context().Done()
			}
			return second.view()
		}
		start(t, service)

		time.Sleep(12 * time.Minute)
		assert.True(t, first.staysHot(2*time.Hour))
	})
}
