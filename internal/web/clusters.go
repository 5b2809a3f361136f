package web

import (
	"fmt"
	"net/http"
)

// clusterHandler serves something of one cluster.
type clusterHandler func(http.ResponseWriter, Cluster)

func (s site) names() []string {
	var names []string
	for _, c := range s.clusters {
		if c.Name != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

// withCluster picks the cluster that ?cluster= names, or the only one.
func (s site) withCluster(serve clusterHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Query().Get("cluster")
		for _, c := range s.clusters {
			if c.Name == name || name == "" && len(s.clusters) == 1 {
				serve(w, c)
				return
			}
		}
		const format = "?cluster= must be one of %q. /api/v1/targets lists them for Prometheus."
		http.Error(w, fmt.Sprintf(format, s.names()), http.StatusNotFound)
	}
}

// withClusterOrFirst is for people only: a scrape that missed the other clusters would look healthy.
func (s site) withClusterOrFirst(serve clusterHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("cluster") == "" {
			serve(w, s.clusters[0])
			return
		}
		s.withCluster(serve)(w, r)
	}
}

// targetGroup is an entry of Prometheus's HTTP service discovery.
type targetGroup struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

func (s site) serveTargets(w http.ResponseWriter, r *http.Request) {
	var groups []targetGroup
	for _, c := range s.clusters {
		labels := map[string]string{}
		if c.Name != "" {
			labels["cluster"] = c.Name
			labels["__param_cluster"] = c.Name
		}
		groups = append(groups, targetGroup{Targets: []string{r.Host}, Labels: labels})
	}
	writeJSON(w, groups)
}
