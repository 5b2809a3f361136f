package web

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// watchOf returns a healthy cluster with one group of this name.
func watchOf(group string) *modeltest.Watch {
	c := clustertest.New(2, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("orders", clustertest.InSync(2)),
	)
	c.SetLog("orders", 0, 0, 4200)
	c.Commit(group, "orders", 0, 0)
	w := modeltest.Watching(c)
	w.Monitor.Sources = []model.Source{{Name: model.MetadataSource, Tried: true}}
	return w
}

func served(name string, w *modeltest.Watch) Cluster {
	return Cluster{
		Name:       name,
		Collector:  collector.New(w.Model, prometheus.NewRegistry(), collector.Options{ReplicationChecks: true}),
		Evaluation: func() maybe.Of[alerts.Evaluation] { return maybe.Known(alerts.Evaluation{}) },
	}
}

func get(path string, clusters ...Cluster) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	NewServer(clusters, "v1").Handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder
}

// A real connection's writer differs from a recorder's, and gzhttp wraps each in a type of its own.
func TestMetricsAreCompressedOnceAndOnlyOnRequest(t *testing.T) {
	c := served("", watchOf("billing"))
	plain := get("/metrics", c).Body.String()
	require.Contains(t, plain, `kafka_consumergroup_lag_sum{consumergroup="billing",topic="orders"} 4200`)

	server := httptest.NewServer(NewServer([]Cluster{c}, "v1").Handler)
	defer server.Close()
	var precompressed strings.Builder
	require.NoError(t, c.Collector.WriteGzip(&precompressed))

	encodings := map[string]string{
		"gzip":               "gzip",
		"zstd, GZIP;q=0.5":   "gzip",
		"identity":           "",
		"zstd":               "",
		"deflate, gzip; q=0": "",
	}
	for accepted, want := range encodings {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/metrics", nil)
		require.NoError(t, err)
		request.Header.Set("Accept-Encoding", accepted)
		response, err := server.Client().Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())

		assert.Equal(t, want, response.Header.Get("Content-Encoding"), accepted)
		assert.Equal(t, "Accept-Encoding", response.Header.Get("Vary"))
		assert.Equal(t, collector.ContentType, response.Header.Get("Content-Type"))
		if want == "" {
			assert.Equal(t, plain, string(body), accepted)
			continue
		}
		assert.Equal(t, precompressed.String(), string(body), "it is the page that was compressed ahead")
		assert.Equal(t, plain, gunzip(t, string(body)))
	}
}

func gunzip(t *testing.T, compressed string) string {
	reader, err := gzip.NewReader(strings.NewReader(compressed))
	require.NoError(t, err)
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	return string(text)
}

func TestOnlyAPersonGetsTheFirstOfSeveralClustersByDefault(t *testing.T) {
	clusters := []Cluster{served("dr", watchOf("in-dr")), served("prod", watchOf("in-prod"))}
	assert.Contains(t, get("/", clusters...).Body.String(), "in-dr")

	for _, path := range []string{"/", "/metrics", "/api/v1/status"} {
		assert.Contains(t, get(path+"?cluster=prod", clusters...).Body.String(), "in-prod")
		assert.Equal(t, http.StatusNotFound, get(path+"?cluster=typo", clusters...).Code)
	}
	assert.Equal(t, http.StatusNotFound, get("/metrics", clusters...).Code)
	assert.Equal(t, http.StatusNotFound, get("/api/v1/status", clusters...).Code)

	assert.JSONEq(t, `[
		{"targets": ["example.com"], "labels": {"cluster": "dr", "__param_cluster": "dr"}},
		{"targets": ["example.com"], "labels": {"cluster": "prod", "__param_cluster": "prod"}}
	]`, get("/api/v1/targets", clusters...).Body.String())
}

func TestReadinessWaitsForEverySourceAndHealthForNone(t *testing.T) {
	w := watchOf("billing")
	w.Monitor.Sources = append(w.Monitor.Sources, model.Source{Name: "quorum"})
	assert.Equal(t, http.StatusServiceUnavailable, get("/-/ready", served("", w)).Code)
	assert.Equal(t, http.StatusOK, get("/-/healthy", served("", w)).Code)

	w.Monitor.Sources[1].Tried = true
	assert.Equal(t, http.StatusOK, get("/-/ready", served("", w)).Code)
}

func TestThePageShowsNamesAsText(t *testing.T) {
	page := get("/", served("", watchOf("<script>\x1b"))).Body.String()
	assert.Contains(t, page, "All is well")
	assert.Contains(t, page, `<bdi>&lt;script&gt;\x1b</bdi>`)
	assert.Contains(t, page, `<td class="n">4,200<td class="n">?`, "the backlog's age has not been searched for")
	assert.Contains(t, page, "No other single loss would do new harm.")
	assert.NotContains(t, page, "<script>")
}

func TestThePageShowsUnknownAsAQuestionMark(t *testing.T) {
	w := watchOf("billing")
	w.Readings.Topology = nil
	page := get("/", served("", w)).Body.String()
	assert.Contains(t, page, "Not everything can be seen")
	assert.Contains(t, page, "<b>? of ?</b> brokers up")
	assert.NotContains(t, page, "What the next loss would break")
	assert.NotContains(t, page, "billing")
}

func TestRunbooks(t *testing.T) {
	assert.Contains(t, get("/runbooks/KafkaBrokerDown.md").Body.String(), "<h1>KafkaBrokerDown</h1>")
	assert.Equal(t, http.StatusNotFound, get("/runbooks/Typo").Code)

	assert.Equal(t, "runbooks/KafkaBrokerDown", runbookLink("https://example.com/kafka/runbooks/KafkaBrokerDown"))
	assert.Equal(t, "https://example.com/runbooks/Mine", runbookLink("https://example.com/runbooks/Mine"))
}
