package alerts

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/clustertest"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

// ruleFile returns a file of one group. Its first rule is on line 4.
func ruleFile(rules ...string) []byte {
	const item = "\n      - "
	return []byte("groups:\n  - name: test\n    rules:" + item + strings.Join(rules, item) + "\n")
}

func mustParse(t require.TestingT, file []byte) *Rules {
	rules, err := Parse(file)
	require.NoError(t, err)
	return rules
}

func evaluatorOf(t require.TestingT, rules ...string) *Evaluator {
	return NewEvaluator(mustParse(t, ruleFile(rules...)), nil, &url.URL{})
}

// evaluate runs the rules once, and returns the alerts.
func evaluate(t require.TestingT, evaluator *Evaluator, metrics Metrics, now time.Time) []Alert {
	require.NoError(t, evaluator.Evaluate(context.Background(), metrics, now))
	return evaluator.Alerts()
}

// skipIfShort marks a long test without goroutines, which `make unit` runs only without the race detector.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("It is long, and has no race to find.")
	}
}
