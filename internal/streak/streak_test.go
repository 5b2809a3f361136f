package streak

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

var errRefused = errors.New("refused")

func newLog(output *strings.Builder) *Log {
	withoutTime := func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attr
	}
	handler := slog.NewTextHandler(output, &slog.HandlerOptions{ReplaceAttr: withoutTime})
	return New(slog.New(handler), "Poll")
}

func TestALongFailureIsSummarisedEveryTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var output strings.Builder
		log := newLog(&output)

		for range 25 {
			log.Record(errRefused)
			time.Sleep(time.Minute)
		}
		log.Record(nil)

		const want = `level=WARN msg="Poll failed" err=refused
level=WARN msg="Poll still fails" failures=11 for=10m0s err=refused
level=WARN msg="Poll still fails" failures=21 for=20m0s err=refused
level=INFO msg="Poll recovered" failures=25 after=25m0s
`
		assert.Equal(t, want, output.String())
	})
}

func TestEachRunOfFailuresIsCountedOnItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var output strings.Builder
		log := newLog(&output)

		for _, outcome := range []error{nil, errRefused, errRefused, nil, nil, errRefused, nil} {
			log.Record(outcome)
			time.Sleep(time.Second)
		}

		const want = `level=WARN msg="Poll failed" err=refused
level=INFO msg="Poll recovered" failures=2 after=2s
level=WARN msg="Poll failed" err=refused
level=INFO msg="Poll recovered" failures=1 after=1s
`
		assert.Equal(t, want, output.String())
	})
}
