//go:build bench

package bench

import (
	"flag"
	"fmt"
	"net"
	"os/exec"
	"slices"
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

const us = "kafka-lookout"

// contender is a program with its default settings, apart from addresses and what is noted.
type contender struct {
	name, path string
	command    func(b *testing.B, broker, listen string) *exec.Cmd
}

// start runs it until it serves the groups, and returns the address of its metrics.
func (c contender) start(b *testing.B, k *harness.Kafka) (*harness.Process, string) {
	address := harness.FreeAddress()
	url := "http://" + address + "/metrics"
	process := harness.Start(b, c.name, c.command(b, k.Bootstrap(), address))
	harness.Until(b, c.name+" serves the groups", func() bool {
		_, page, err := scrape(b, url)
		return err == nil && strings.Contains(page(), groupName(groups-1))
	})
	return process, url
}

// reportOutage scrapes us for as long as the failover of broker 3 takes. A peer, which
// may need minutes, is scraped once; a time-out counts as the limit, with no series.
func (c contender) reportOutage(b *testing.B, prefix, url string) {
	if c.name == us {
		reportScrapes(b, prefix, sweep(b, url, 3*cycle))
	}
	took, page, err := scrape(b, url)
	if c.name == us {
		require.NoError(b, err)
		require.Zero(b, value(b, page(), `kafka_broker_up{broker="3"}`))
		require.Equal(b, groups*partitionsOfTopic, strings.Count(page(), "\nkafka_consumergroup_lag{"))
	} else {
		b.ReportMetric(milliseconds(took), prefix+"scrape-ms")
	}
	if err == nil {
		b.ReportMetric(float64(countSeries(page())), prefix+"series")
	}
}

// contenders returns us, and the peers that were given.
func contenders() []contender {
	return slices.DeleteFunc([]contender{
		{us, harness.Binary, func(_ *testing.B, brokers, listen string) *exec.Cmd {
			return harness.Command([]string{"LOOKOUT_BROKERS=" + brokers, "LOOKOUT_LISTEN_ADDRESS=" + listen})
		}},
		{"KMinion", *kminion, func(_ *testing.B, brokers, listen string) *exec.Cmd {
			host, port, _ := net.SplitHostPort(listen)
			cmd := exec.Command(*kminion)
			// Without log dirs it is at its cheapest.
			cmd.Env = []string{"KAFKA_BROKERS=" + brokers, "EXPORTER_HOST=" + host, "EXPORTER_PORT=" + port, "MINION_LOGDIRS_ENABLED=false"}
			return cmd
		}},
		{"Burrow", *burrow, func(b *testing.B, brokers, listen string) *exec.Cmd {
			servers := `["` + strings.ReplaceAll(brokers, ",", `","`) + `"]`
			cmd := exec.Command(*burrow)
			cmd.Dir = strings.TrimSuffix(harness.WriteFile(b, "burrow.toml", fmt.Sprintf(`
				client-profile.p = {kafka-version = "2.8.0"}
				cluster.c = {class-name = "kafka", client-profile = "p", servers = %s, offset-refresh = 15}
				consumer.c = {class-name = "kafka", client-profile = "p", servers = %[1]s, cluster = "c"}
				httpserver.h = {address = %q}`, servers, listen)), "burrow.toml")
			return cmd
		}},
		{"kafka_exporter", *kafkaExporter, func(_ *testing.B, brokers, listen string) *exec.Cmd {
			return exec.Command(*kafkaExporter, "--kafka.server="+strings.Split(brokers, ",")[0], "--web.listen-address="+listen)
		}},
	}, func(c contender) bool { return c.path == "" })
}
