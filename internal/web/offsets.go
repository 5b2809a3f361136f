package web

import (
	"net/http"
	"time"

	"example.com/kafka-lookout/internal/positions"
)

func (s site) serveOffsets(w http.ResponseWriter, r *http.Request) {
	query, err := positions.ParseQuery(r.URL.Query(), time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.withCluster(func(w http.ResponseWriter, c Cluster) { s.answerOffsets(w, c, query) })(w, r)
}

func (s site) answerOffsets(w http.ResponseWriter, c Cluster, query positions.Query) {
	if c.Positions == nil {
		http.Error(w, "This daemon keeps no positions.", http.StatusNotFound)
		return
	}
	// An answer for every group of a large cluster takes much memory, so only one is made at a time.
	s.findingOffsets.Lock()
	answer, err := c.Positions.Find(query)
	s.findingOffsets.Unlock()

	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	writeJSON(w, answer)
}
