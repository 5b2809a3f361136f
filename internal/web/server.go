// Package web serves the metrics, the health checks, the status page and the runbooks.
package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
)

var acceptsGzip, refusesGzip = regexp.MustCompile(`(?i)\bgzip\b`), regexp.MustCompile(`(?i)\bgzip\s*;\s*q=0(\.0*)?\s*(,|$)`)

// Cluster is what is served of one cluster.
type Cluster struct {
	// Name is empty for the only cluster of a process.
	Name      string
	Collector *collector.Collector
	Alerts    *alerts.Service
	// Notice is shown at the top of the status page.
	Notice string
}

// NewServer returns the HTTP server, not yet listening.
func NewServer(clusters []Cluster, version string) *http.Server {
	site := site{clusters, version}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", site.withCluster(true, func(w http.ResponseWriter, _ *http.Request, c Cluster) {
		render(w, "status.html", site.status(c, hitsShown))
	}))
	mux.HandleFunc("GET /api/v1/status", site.withCluster(false, func(w http.ResponseWriter, _ *http.Request, c Cluster) { writeJSON(w, site.status(c, hitsInJSON)) }))
	mux.HandleFunc("GET /api/v1/targets", site.serveTargets)
	mux.HandleFunc("GET /metrics", site.withCluster(false, serveMetrics))
	mux.HandleFunc("GET /runbooks/{name}", serveRunbook)
	mux.HandleFunc("GET /-/healthy", serveHealthy)
	mux.HandleFunc("GET /healthz", serveHealthy)
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(clusters, func(c Cluster) bool { return !c.Collector.Ready() }) {
			http.Error(w, "The first polls are under way.", http.StatusServiceUnavailable)
			return
		}
		serveHealthy(w, r)
	})
	// The write limit frees what a scraper holds when it stops reading.
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 5 * time.Minute}
}

func serveHealthy(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "OK") }

func writeJSON[T any](w http.ResponseWriter, reply T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // Only the client's leaving can fail it.
}

func serveMetrics(w http.ResponseWriter, r *http.Request, c Cluster) {
	w.Header().Set("Content-Type", collector.ContentType)
	w.Header().Set("Vary", "Accept-Encoding")
	var err error
	if accept := r.Header.Get("Accept-Encoding"); acceptsGzip.MatchString(accept) && !refusesGzip.MatchString(accept) {
		w.Header().Set("Content-Encoding", "gzip")
		err = c.Collector.WriteGzip(w)
	} else {
		err = c.Collector.View().WriteText(w)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // Half a page must not pass for a whole one.
	}
}
