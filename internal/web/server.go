// Package web serves the metrics, the health checks, the status page and the runbooks.
package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
)

var acceptsGzip, refusesGzip = regexp.MustCompile(`(?i)\bgzip\b`), regexp.MustCompile(`(?i)\bgzip\s*;\s*q=0(\.0*)?\s*(,|$)`)

// Cluster is what is served of one cluster.
type Cluster struct {
	Collector *collector.Collector
	Alerts    *alerts.Service
	// Notice is shown at the top of the status page.
	Notice string
}

// NewServer returns the HTTP server, not yet listening.
func NewServer(cluster Cluster, version string) *http.Server {
	status := func() Status { return newStatus(cluster, version, time.Now()) }
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { render(w, "status.html", status()) })
	mux.HandleFunc("GET /api/v1/status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(status()) // Only the client's leaving can fail it.
	})
	mux.HandleFunc("GET /metrics", cluster.serveMetrics)
	mux.HandleFunc("GET /runbooks/{name}", serveRunbook)
	mux.HandleFunc("GET /-/healthy", serveHealthy)
	mux.HandleFunc("GET /healthz", serveHealthy)
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, r *http.Request) {
		if !cluster.Collector.View().Ready() {
			http.Error(w, "The first polls are under way.", http.StatusServiceUnavailable)
			return
		}
		serveHealthy(w, r)
	})
	// The write limit frees what a scraper holds when it stops reading.
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 5 * time.Minute}
}

func serveHealthy(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "OK") }

func (c Cluster) serveMetrics(w http.ResponseWriter, r *http.Request) {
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
