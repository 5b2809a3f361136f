package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// site is all the clusters behind one port.
type site struct {
	clusters []Cluster
	version  string
}

func (s site) names() (names []string) {
	for _, c := range s.clusters {
		if c.Name != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

func (s site) status(c Cluster, hits int) Status {
	status := newStatus(c, s.version, hits, time.Now())
	status.Cluster, status.Clusters = c.Name, s.names()
	return status
}

// withCluster picks the cluster that ?cluster= names. Only a person may be shown
// the first by default: a scrape that missed the rest would look healthy.
func (s site) withCluster(firstByDefault bool, serve func(http.ResponseWriter, *http.Request, Cluster)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Query().Get("cluster")
		switch chosen := slices.IndexFunc(s.clusters, func(c Cluster) bool { return c.Name == name }); {
		case chosen >= 0:
			serve(w, r, s.clusters[chosen])
		case name == "" && (firstByDefault || len(s.clusters) == 1):
			serve(w, r, s.clusters[0])
		default:
			http.Error(w, fmt.Sprintf("?cluster= must be one of %q. /api/v1/targets lists them for Prometheus.", s.names()), http.StatusNotFound)
		}
	}
}

// serveTargets is Prometheus's HTTP service discovery.
func (s site) serveTargets(w http.ResponseWriter, r *http.Request) {
	type group struct {
		Targets []string          `json:"targets"`
		Labels  map[string]string `json:"labels"`
	}
	var groups []group
	for _, c := range s.clusters {
		labels := map[string]string{}
		if c.Name != "" {
			labels["cluster"], labels["__param_cluster"] = c.Name, c.Name
		}
		groups = append(groups, group{[]string{r.Host}, labels})
	}
	writeJSON(w, groups)
}
