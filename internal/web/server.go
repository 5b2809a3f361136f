// Package web serves the metrics, the health checks, the status page and the runbooks.
package web

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
)

// So many hits of each finding are listed.
const (
	hitsOnPage = 5
	hitsInJSON = 100
)

const requestTimeout = 10 * time.Second

// Cluster is what is served of one cluster.
type Cluster struct {
	// Name is empty for the only cluster of a process.
	Name      string
	Collector *collector.Collector
	// Evaluation returns the latest result of the rules.
	Evaluation func() maybe.Of[alerts.Evaluation]
	// Positions may be nil.
	Positions *positions.Archive
	// Notice is shown at the top of the status page.
	Notice string
}

// site is all the clusters behind one port.
type site struct {
	clusters []Cluster
	version  string

	findingOffsets *sync.Mutex
}

// NewServer returns the HTTP server, not yet listening.
func NewServer(clusters []Cluster, version string) *http.Server {
	s := site{clusters: clusters, version: version, findingOffsets: &sync.Mutex{}}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.withClusterOrFirst(s.servePage))
	mux.Handle("GET /api/v1/status", s.withCluster(s.serveStatus))
	mux.Handle("GET /metrics", negotiateGzip(s.withCluster(serveMetrics)))
	mux.HandleFunc("GET /api/v1/offsets", s.serveOffsets)
	mux.HandleFunc("GET /api/v1/targets", s.serveTargets)
	mux.HandleFunc("GET /runbooks/{name}", serveRunbook)
	mux.HandleFunc("GET /-/healthy", serveHealthy)
	mux.HandleFunc("GET /healthz", serveHealthy)
	mux.HandleFunc("GET /-/ready", s.serveReady)

	return &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: requestTimeout,
		// No handler reads a body, but the server waits for it before it replies.
		ReadTimeout: requestTimeout,
		// This frees what a scraper holds when it stops reading.
		WriteTimeout: 2 * time.Minute,
		IdleTimeout:  5 * time.Minute,
	}
}

func (s site) status(c Cluster, hits int) *report.Status {
	view := c.Collector.View()
	heading := report.Heading{
		Version:  s.version,
		Time:     time.Now(),
		Cluster:  c.Name,
		Clusters: s.names(),
		Notice:   c.Notice,
	}
	return report.NewStatus(heading, view, c.Evaluation(), hits)
}

func (s site) servePage(w http.ResponseWriter, c Cluster) {
	render(w, "status.html", s.status(c, hitsOnPage))
}

func (s site) serveStatus(w http.ResponseWriter, c Cluster) { writeJSON(w, s.status(c, hitsInJSON)) }

func serveHealthy(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "OK") }

func (s site) serveReady(w http.ResponseWriter, r *http.Request) {
	for _, c := range s.clusters {
		if !c.Collector.View().Model.Ready() {
			http.Error(w, "The first polls are under way.", http.StatusServiceUnavailable)
			return
		}
	}
	serveHealthy(w, r)
}

func writeJSON[T any](w http.ResponseWriter, reply T) {
	w.Header().Set("Content-Type", "application/json")
	_ = text.WriteJSON(w, reply, "") // Only the client's leaving can fail it.
}
