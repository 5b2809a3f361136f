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

// Sizes in pixels.
const (
	phoneWidth    = 390
	desktopWidth  = 1200
	screenHeight  = 800
	maxPageHeight = 3500
)

func TestRealBrowser(t *testing.T) {
	ctx := startBrowser(t)
	t.Run("three brokers", func(t *testing.T) { browseSmallCluster(ctx, t) })
	t.Run("a hundred brokers", func(t *testing.T) { browseLargeCluster(ctx, t) })
}

func browseSmallCluster(ctx context.Context, t *testing.T) {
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
	text := viewStatusPage(ctx, t, daemon, "at-risk")
	assert.Contains(t, text, "broker 1\t50\t0\t3\t__consumer_offsets\tbilling, fraud-check, shipping")

	// A group's name is shown as text, whatever it holds.
	const markup = "<script>alert(1)</script><b>"
	sim.Commit(markup, "orders", 0, 0)
	daemon.Await(t, lagSum(markup, "orders", 4200))
	sim.Kill(1)
	daemon.AwaitFiring(t, "KafkaCoordinatorUnavailable")
	text = viewStatusPage(ctx, t, daemon, "outage")
	assert.Contains(t, text, markup+"\tidle\tNo coordinator")
	assert.Contains(t, text, "billing\trunning\tNo coordinator")

	runbookURL := evaluate[string](ctx, t, "document.querySelector('.finding a').href")
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(runbookURL)))
	assert.Contains(t, evaluate[string](ctx, t, "document.body.innerText"), "Do not delete the topic")
}

func browseLargeCluster(ctx context.Context, t *testing.T) {
	const (
		brokers = 100
		topics  = 125
		groups  = 65000
	)
	racks := []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}
	sim := harness.Simulate(t, simulator.Options{Brokers: brokers, Racks: racks})
	createOffsetsTopic(sim, simulator.Spread(50, 3, brokers, 0))

	for i := range topics {
		// Every ninth topic falls under min ISR when it loses a replica.
		replicas := 3
		if i%9 == 0 {
			replicas = 2
		}
		topic := fmt.Sprint("topic-", i)
		assignment := simulator.Spread(20, replicas, brokers, 20*i)
		sim.CreateTopic(topic, assignment, map[string]string{"min.insync.replicas": "2"})
		sim.Produce(topic, 0, 100000)
	}
	for i := range groups {
		sim.Commit(fmt.Sprint("group-", i), fmt.Sprint("topic-", i%topics), 0, int64(i))
	}
	sim.Kill(42)

	daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.HastenedRules(t, 10))
	daemon.AwaitFiring(t, "KafkaUnderMinISR")
	text := viewStatusPage(ctx, t, daemon, "large")
	assert.Contains(t, text, "99 of 100")
	assert.Contains(t, text, "0 of 65,000")
	assert.Equal(t, brokers, evaluate[int](ctx, t, "document.querySelectorAll('.tile').length"))
}

func startBrowser(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 3*harness.Patience)
	t.Cleanup(cancel)

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)

	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// evaluate runs JavaScript in the open page.
func evaluate[T any](ctx context.Context, t *testing.T, script string) T {
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	require.NoError(t, err)
	return value
}

// viewStatusPage checks the layout on a phone and on a desktop, in both colour schemes, and returns the page's text.
func viewStatusPage(ctx context.Context, t *testing.T, daemon *harness.Daemon, screenshotName string) string {
	phone := chromedp.EmulateViewport(phoneWidth, screenHeight)
	require.NoError(t, chromedp.Do(ctx, phone, chromedp.Navigate(daemon.URL("/"))))
	assert.LessOrEqual(t, evaluate[int](ctx, t, "document.documentElement.scrollWidth"), phoneWidth)

	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(desktopWidth, screenHeight)))
	backgrounds := map[string]string{}
	for _, scheme := range []string{"light", "dark"} {
		preferColourScheme(ctx, t, scheme)
		backgrounds[scheme] = evaluate[string](ctx, t, "getComputedStyle(document.body).backgroundColor")
		saveScreenshot(ctx, t, screenshotName+"-"+scheme+".png")
	}
	assert.NotEqual(t, backgrounds["light"], backgrounds["dark"])
	assert.Less(t, evaluate[int](ctx, t, "document.documentElement.scrollHeight"), maxPageHeight)

	// The page fetches nothing else, and runs no script.
	assert.Zero(t, evaluate[int](ctx, t, "performance.getEntriesByType('resource').length"))
	assert.Zero(t, evaluate[int](ctx, t, "document.scripts.length"))
	return evaluate[string](ctx, t, "document.body.innerText")
}

func preferColourScheme(ctx context.Context, t *testing.T, scheme string) {
	media := emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media)
	require.NoError(t, err)
}

// saveScreenshot does nothing without the -screenshots flag.
func saveScreenshot(ctx context.Context, t *testing.T, fileName string) {
	if *screenshots == "" {
		return
	}

	image, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(*screenshots, fileName), image, 0o600))
}
