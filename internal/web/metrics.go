package web

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"example.com/kafka-lookout/collector"
)

// negotiateGzip hands the handler one of gzhttp's writers if the client accepts gzip.
func negotiateGzip(handler http.Handler) http.Handler {
	wrap, _ := gzhttp.NewWrapper(gzhttp.EnableZstd(false)) // Only a bad option can fail it.
	return wrap(handler)
}

func acceptsGzip(w http.ResponseWriter) bool {
	switch w.(type) {
	case *gzhttp.GzipResponseWriter, gzhttp.GzipResponseWriterWithCloseNotify:
		return true
	default:
		return false
	}
}

func serveMetrics(w http.ResponseWriter, c Cluster) {
	w.Header().Set("Content-Type", collector.ContentType)

	var err error
	if acceptsGzip(w) {
		// The page is compressed already, and with this header gzhttp passes it through.
		w.Header().Set("Content-Encoding", "gzip")
		err = c.Collector.WriteGzip(w)
	} else {
		err = c.Collector.View().WriteText(w)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // Half a page must not pass for a whole one.
	}
}
