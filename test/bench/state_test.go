//go:build bench

package bench

import (
	"context"
	"io/fs"
	"log/slog"
	"net/url"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/security"
	"example.com/kafka-lookout/internal/state"
	"example.com/kafka-lookout/test/harness"
)

const cyclesPerSave = 3

// BenchmarkState sets a save against a cycle without state, and times a start from what was saved.
func BenchmarkState(b *testing.B) {
	peers := shape{brokers: 3, topics: topics, partitionsOfTopic: partitionsOfTopic, groups: groups}
	peers.name = "2.5k-groups"
	moving := peers
	moving.name = "2.5k-groups-moving"
	moving.busy = true
	many := shape{name: "65k-groups", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000}

	for _, s := range []shape{peers, moving, many} {
		b.Run(s.name, func(b *testing.B) {
			sim := s.build(b)
			directory := b.TempDir()
			hideTimePerOp(b)

			cycleCPU := measureCycleWithoutState(b, sim)
			saveCPU := measureSave(b, sim, directory)
			b.ReportMetric(milliseconds(cycleCPU), "cpu-ms/cycle")
			b.ReportMetric(milliseconds(saveCPU), "cpu-ms/save")
			b.ReportMetric(100*saveCPU.Seconds()/cyclesPerSave/cycleCPU.Seconds(), "added-%")
			b.ReportMetric(float64(sizeOf(b, directory))/1e6, "disk-MB")
			measureStart(b, sim, directory)
		})
	}
}

func measureCycleWithoutState(b *testing.B, sim *harness.Simulated) time.Duration {
	daemon := startQuickDaemon(b, sim, "LOOKOUT_STATE_DIR=none")
	defer daemon.Kill()
	scrapeCycles(b, daemon.URL("/metrics"), warmCycles, quickCycle)

	before := cpuTime(b, daemon.PID())
	scrapeCycles(b, daemon.URL("/metrics"), measuredCycles, quickCycle)
	return (cpuTime(b, daemon.PID()) - before) / measuredCycles
}

// measureSave saves in this process, as the difference between two daemons would drown in their noise.
// The median leaves out the saves that overlap with the simulator's traffic.
func measureSave(b *testing.B, sim *harness.Simulated, directory string) time.Duration {
	keeper, poller := watchForAWhile(b, sim, directory)
	defer keeper.Close()

	const saves = 10
	keeper.Save()
	runtime.GC()
	var spent []time.Duration
	for range saves {
		poller.readAgain()
		before := ownCPUTime(b)
		keeper.Save()
		spent = append(spent, ownCPUTime(b)-before)
	}
	return median(spent)
}

// watchForAWhile returns the keeper of a daemon that has stopped polling, after its alerts have begun to fire.
func watchForAWhile(b *testing.B, sim *harness.Simulated, directory string) (*state.Keeper, *stoppedPoller) {
	const haste = 30
	logger := slog.New(slog.DiscardHandler)
	settings := history.NewSettings(quickCycle).Hastened(haste)
	poller := poll.New(kafka.NewClient(security.Settings{}), poll.Options{
		Bootstrap:        sim.Addresses(),
		MetadataInterval: time.Minute,
		OffsetsInterval:  quickCycle,
		ConfigInterval:   time.Minute,
		Settings:         settings,
		Search:           poll.DaemonSearch,
		Explain:          func(err error) error { return err },
		Logger:           logger,
	})
	registry := prometheus.NewRegistry()
	metrics := collector.New(model.NewLive(poller.Snapshot).Model, registry, collector.Options{ReplicationChecks: true})
	rules, err := alerts.Parse(alerts.Hasten(alerts.Shipped(), haste))
	require.NoError(b, err)
	service := alerts.NewService(func() alerts.View { return metrics.View() }, alerts.ServiceOptions{
		Rules:       rules,
		Labels:      map[string]string{"job": alerts.Job, "instance": sim.Addresses()[0]},
		ExternalURL: &url.URL{},
		Registerer:  registry,
		Logger:      logger,
	})
	stopped := &stoppedPoller{Poller: poller}
	keeper := state.NewKeeper(state.Options{
		Directory:  directory,
		Brokers:    sim.Addresses(),
		Settings:   settings,
		Poller:     stopped,
		Collector:  metrics,
		Alerts:     service,
		Archive:    positions.NewArchive(sim.Addresses()),
		Registerer: registry,
		Logger:     logger,
	})
	keeper.Restore()

	ctx, cancel := context.WithTimeout(b.Context(), measuredCycles*quickCycle+quickCycle/2)
	defer cancel()
	var running sync.WaitGroup
	running.Go(func() { poller.Run(ctx) })
	running.Go(func() { service.Run(ctx) })
	running.Wait()
	b.ReportMetric(float64(len(service.Latest().Value.Alerts)), "alerts")
	stopped.memory = poller.Memory()
	return keeper, stopped
}

// stoppedPoller has the last memory of a poller.
type stoppedPoller struct {
	*poll.Poller
	memory history.Memory
}

func (p *stoppedPoller) Memory() history.Memory { return p.memory }

// readAgain gives the next save new positions to record.
func (p *stoppedPoller) readAgain() {
	consumption := &p.memory.Consumption
	consumption.ReadAt = consumption.ReadAt.Add(cyclesPerSave * cycle)
	for i := range consumption.Groups {
		consumption.Groups[i].ReadAt = consumption.ReadAt
		consumption.Groups[i].ValidAt = consumption.ReadAt
	}
}

func ownCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func sizeOf(b *testing.B, directory string) (size int64) {
	require.NoError(b, filepath.Walk(directory, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	return size
}

// measureStart times the daemon until it serves, which it does once the state is restored.
func measureStart(b *testing.B, sim *harness.Simulated, directory string) {
	start := time.Now()
	daemon := harness.StartDaemon(b, sim.Bootstrap(), "LOOKOUT_STATE_DIR="+directory)
	b.ReportMetric(milliseconds(time.Since(start)), "start-ms")
	b.ReportMetric(milliseconds(cpuTime(b, daemon.PID())), "start-cpu-ms")
	require.Contains(b, daemon.Output(), "State restored")
}
