//go:build e2e

package test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

var screenshots = flag.String("screenshots", "", "save the status page's screenshots in this directory")

func startBrowser(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 3*harness.Patience)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, script string) T {
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	require.NoError(t, err)
	return value
}

// view opens the page on a phone and on a desktop, in both schemes, and returns its text.
func view(ctx context.Context, t *testing.T, daemon *harness.Daemon, name string) string {
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(390, 800), chromedp.Navigate(daemon.URL("/"))))
	assert.LessOrEqual(t, evaluate[int](ctx, t, "document.documentElement.scrollWidth"), 390)
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 800)))
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		require.NoError(t, err)
		backgrounds[evaluate[string](ctx, t, "getComputedStyle(document.body).backgroundColor")] = true
		if *screenshots != "" {
			image, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), image, 0o600))
		}
	}
	assert.Len(t, backgrounds, 2)
	assert.Less(t, evaluate[int](ctx, t, "document.documentElement.scrollHeight"), 3500)
	assert.Zero(t, evaluate[int](ctx, t, "performance.getEntriesByType('resource').length + document.scripts.length"))
	return evaluate[string](ctx, t, "document.body.innerText")
}

func TestRealBrowser(t *testing.T) {
	ctx := startBrowser(t)
	t.Run("three brokers", func(t *testing.T) {
		sim := harness.Simulate(t, simulator.Options{Brokers: 3, Racks: []string{"a", "b", "c"}})
		createOffsetsTopic(sim, simulator.Spread(50, 1, 1, 0))
		sim.CreateTopic("orders", replicated(12), map[string]string{"min.insync.replicas": "2"})
		sim.Produce("orders", 0, 4200)
		for i, group := range []string{"billing", "shipping", "fraud-check"} {
			sim.SetMembers(group, "classic", 2, "orders")
			sim.Commit(group, "orders", 0, int64(4200-37*i))
		}
		daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick(harness.HastenedRules(t, 60))...)
		daemon.AwaitFiring(t, "KafkaInternalTopicLowReplication")
		assert.Contains(t, view(ctx, t, daemon, "at-risk"), "broker 1\t50\t0\t3\t__consumer_offsets\tbilling, fraud-check, shipping")

		const markup = "<script>alert(1)</script><b>"
		sim.Commit(markup, "orders", 0, 0)
		daemon.Await(t, lagSum(markup, "orders", 4200))
		sim.Kill(1)
		daemon.AwaitFiring(t, "KafkaCoordinatorUnavailable")
		assert.Contains(t, view(ctx, t, daemon, "outage"), markup+"\tNo coordinator")

		require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(evaluate[string](ctx, t, "document.querySelector('.finding a').href"))))
		assert.Contains(t, evaluate[string](ctx, t, "document.body.innerText"), "Do not delete the topic")
	})
	t.Run("a hundred brokers", func(t *testing.T) {
		sim := harness.Simulate(t, simulator.Options{Brokers: 100, Racks: []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}})
		createOffsetsTopic(sim, simulator.Spread(50, 3, 100, 0))
		for i := range 125 {
			sim.CreateTopic(fmt.Sprint("topic-", i), simulator.Spread(20, 2+min(i%9, 1), 100, 20*i), map[string]string{"min.insync.replicas": "2"})
			sim.Produce(fmt.Sprint("topic-", i), 0, 100000)
		}
		for i := range 65000 {
			sim.Commit(fmt.Sprint("group-", i), fmt.Sprint("topic-", i%125), 0, int64(i))
		}
		sim.Kill(42)
		daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.HastenedRules(t, 10))
		daemon.AwaitFiring(t, "KafkaUnderMinISR")
		text := view(ctx, t, daemon, "large")
		assert.Contains(t, text, "99 of 100")
		assert.Contains(t, text, "0 of 65,000")
		assert.Equal(t, 100, evaluate[int](ctx, t, "document.querySelectorAll('.tile').length"))
	})
}
