//go:build bench

package bench

import (
	"flag"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

var (
	kafkaExporter = flag.String("kafka-exporter", "", "path of a kafka_exporter binary to compare with")
	kminion       = flag.String("kminion", "", "path of a KMinion binary to compare with")
	burrow        = flag.String("burrow", "", "path of a Burrow binary to compare with")
)

const ourName = "kafka-lookout"

// contender is a program with its default settings, apart from addresses and what is noted.
type contender struct {
	name    string
	command func(b *testing.B, brokers, listen string) *exec.Cmd
}

// contenders returns our daemon, and then the peers that were given.
func contenders() []contender {
	all := []contender{{name: ourName, command: ourCommand}}
	if *kminion != "" {
		all = append(all, contender{name: "KMinion", command: kminionCommand})
	}
	if *burrow != "" {
		all = append(all, contender{name: "Burrow", command: burrowCommand})
	}
	if *kafkaExporter != "" {
		all = append(all, contender{name: "kafka_exporter", command: kafkaExporterCommand})
	}
	return all
}

func ourCommand(b *testing.B, brokers, listen string) *exec.Cmd {
	env := []string{"LOOKOUT_BROKERS=" + brokers, "LOOKOUT_LISTEN_ADDRESS=" + listen, harness.StateDir(b)}
	return harness.Command(env)
}

func kminionCommand(b *testing.B, brokers, listen string) *exec.Cmd {
	host, port, err := net.SplitHostPort(listen)
	require.NoError(b, err)

	cmd := exec.Command(*kminion)
	cmd.Env = []string{
		"KAFKA_BROKERS=" + brokers,
		"EXPORTER_HOST=" + host,
		"EXPORTER_PORT=" + port,
		"MINION_LOGDIRS_ENABLED=false", // Without log dirs it is at its cheapest.
	}
	return cmd
}

const burrowConfig = `
client-profile.p = {kafka-version = "2.8.0"}
cluster.c = {class-name = "kafka", client-profile = "p", servers = %[1]s, offset-refresh = 15}
consumer.c = {class-name = "kafka", client-profile = "p", servers = %[1]s, cluster = "c"}
httpserver.h = {address = %[2]q}
`

func burrowCommand(b *testing.B, brokers, listen string) *exec.Cmd {
	servers := `["` + strings.ReplaceAll(brokers, ",", `","`) + `"]`
	config := harness.WriteFile(b, "burrow.toml", fmt.Sprintf(burrowConfig, servers, listen))

	cmd := exec.Command(*burrow)
	cmd.Dir = filepath.Dir(config)
	return cmd
}

func kafkaExporterCommand(_ *testing.B, brokers, listen string) *exec.Cmd {
	firstBroker, _, _ := strings.Cut(brokers, ",")
	return exec.Command(*kafkaExporter, "--kafka.server="+firstBroker, "--web.listen-address="+listen)
}

// start runs the program until it serves the groups, and returns the URL of its metrics.
func (c contender) start(b *testing.B, k *harness.Kafka) (*harness.Process, string) {
	address := harness.FreeAddress()
	url := "http://" + address + "/metrics"
	process := harness.Start(b, c.name, c.command(b, k.Bootstrap(), address))

	harness.Until(b, c.name+" serves the groups", func() bool {
		result, err := scrape(url)
		return err == nil && strings.Contains(result.page(b), groupName(groups-1))
	})
	return process, url
}

// reportOutage measures scrapes after the loss of broker 3.
func (c contender) reportOutage(b *testing.B, prefix, url string) {
	if c.name == ourName {
		reportOurOutage(b, prefix, url)
		return
	}

	// A peer may need minutes, so it is scraped once. A time-out counts as the limit, with no series.
	result, err := scrape(url)
	b.ReportMetric(milliseconds(result.took), prefix+"scrape-ms")
	if err == nil {
		b.ReportMetric(float64(countSeries(result.page(b))), prefix+"series")
	}
}

// reportOurOutage scrapes for as long as the failover takes, after which every lag must still be there.
func reportOurOutage(b *testing.B, prefix, url string) {
	reportScrapes(b, prefix, sweep(b, url, 3*cycle))

	page := mustScrape(b, url).page(b)
	require.Zero(b, seriesValue(b, page, `kafka_broker_up{broker="3"}`))
	require.Equal(b, groups*partitionsOfTopic, strings.Count(page, "\nkafka_consumergroup_lag{"))
	b.ReportMetric(float64(countSeries(page)), prefix+"series")
}
