package positions

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/state"
)

// FindSaved answers from a state directory, beside a running daemon or none. The cluster
// is a name from LOOKOUT_CLUSTERS or a cluster ID, and may be empty if there is only one.
func FindSaved(root, cluster string, query Query) (*Answer, error) {
	entries, err := state.List(root)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		const format = "there is no state in %s: run this as the daemon's user with its LOOKOUT_STATE_DIR, or use --url"
		return nil, fmt.Errorf(format, root)
	}
	slots, err := chooseCluster(byCluster(entries), cluster)
	if err != nil {
		return nil, err
	}

	search := newSearch(query)
	for _, slot := range slots {
		search.note(slot.Err)
		search.addSlot(slot.Directory)
	}
	return search.answer(slots[0].ClusterID, slots[0].Brokers)
}

// byCluster keeps the order, so each cluster's last saved slot is its first.
func byCluster(entries []state.Entry) [][]state.Entry {
	var clusters [][]state.Entry
	for _, entry := range entries {
		i := slices.IndexFunc(clusters, func(slots []state.Entry) bool {
			return filepath.Dir(slots[0].Directory) == filepath.Dir(entry.Directory)
		})
		if i < 0 {
			i = len(clusters)
			clusters = append(clusters, nil)
		}
		clusters[i] = append(clusters[i], entry)
	}
	return clusters
}

func chooseCluster(clusters [][]state.Entry, wanted string) ([]state.Entry, error) {
	isWanted := func(slot state.Entry) bool {
		return wanted == "" || wanted == slot.Name || wanted == identify(slot)
	}
	matching := slices.DeleteFunc(slices.Clone(clusters), func(slots []state.Entry) bool {
		return !slices.ContainsFunc(slots, isWanted)
	})
	if len(matching) == 1 {
		return matching[0], nil
	}

	lines := []string{"there is state of several clusters; give --cluster one of these IDs:"}
	if len(matching) == 0 {
		lines[0] = fmt.Sprintf("there is no state of a cluster %q, only of:", wanted)
	}
	for _, slots := range clusters {
		lines = append(lines, describe(slots[0]))
	}
	return nil, errors.New(strings.Join(lines, "\n"))
}

// identify falls back on the directory's name, for a cluster without an ID or with a damaged origin.
func identify(slot state.Entry) string {
	return cmp.Or(slot.ClusterID, strings.TrimPrefix(filepath.Base(filepath.Dir(slot.Directory)), "cluster-"))
}

func describe(slot state.Entry) string {
	if slot.Err != nil {
		return fmt.Sprintf("%s (%v)", identify(slot), slot.Err)
	}
	name := ""
	if slot.Name != "" {
		name = fmt.Sprintf(" named %s,", slot.Name)
	}
	brokers := strings.Join(slot.Brokers, ",")
	return fmt.Sprintf("%s%s at %s, saved %s", identify(slot), name, brokers, Clock(slot.SavedAt.Local()))
}
