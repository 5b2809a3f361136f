package positions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/modeltest"
	"example.com/kafka-lookout/internal/state"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

// rig is a daemon on paper with a real state directory. Its topic t has two partitions of 1,000 records.
type rig struct {
	*modeltest.Watch
	t       require.TestingT
	root    string
	slot    *state.Slot
	archive *Archive
}

func newRig(t require.TestingT, root string) *rig {
	c := clustertest.New(1, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(1), clustertest.InSync(1)),
	)
	c.ID = "one"
	c.Topics["t"].ID[0] = 1
	c.SetLog(cluster.OffsetsTopic, 0, 0, 50)
	c.SetLog("t", 0, 0, 1000)
	c.SetLog("t", 1, 0, 1000)

	r := &rig{Watch: modeltest.NewWatch(c, time.Minute), t: t, root: root, archive: NewArchive([]string{"kafka-1:9092"})}
	r.claim()
	return r
}

func (r *rig) claim() {
	var err error
	r.slot, err = state.Claim(r.root, state.Origin{ClusterID: r.Cluster.ID, Brokers: r.archive.brokers})
	require.NoError(r.t, err)
	require.NoError(r.t, r.slot.MarkSaved(r.Now))
}

// record polls, and returns the time of that.
func (r *rig) record() time.Time {
	r.Poll()
	require.NoError(r.t, r.archive.Record(r.Memory, r.slot.Directory))
	return r.Now
}

func (r *rig) commitAndRecord(group string, offset int64) time.Time {
	r.Cluster.Commit(group, "t", 0, offset)
	return r.record()
}

// drop leaves an empty group, as a cluster on paper answers only for those that it lists.
func (r *rig) drop(group string) { clear(r.Cluster.Groups[group].Commits) }

func (r *rig) loseOffsets() {
	for group := range r.Cluster.Groups {
		r.drop(group)
	}
	r.Cluster.SetLog(cluster.OffsetsTopic, 0, 0, 0)
}

func (r *rig) restart() { r.archive = NewArchive(r.archive.brokers) }

func (r *rig) path(name string) string { return filepath.Join(r.slot.Directory, directoryName, name) }

func (r *rig) read(name string) []byte {
	content, err := os.ReadFile(r.path(name))
	require.NoError(r.t, err)
	return content
}

func (r *rig) write(name string, content []byte) {
	require.NoError(r.t, os.WriteFile(r.path(name), content, 0o600))
}

func (r *rig) find(query Query) (*Answer, error) {
	query.Now = r.Now
	return FindSaved(r.root, "", query)
}

func (r *rig) mustFind(query Query) *Answer {
	answer, err := r.find(query)
	require.NoError(r.t, err)
	return answer
}

func (r *rig) csv(query Query) string { return csvOf(r.t, r.mustFind(query)) }

func csvOf(t require.TestingT, answer *Answer) string {
	var out strings.Builder
	require.NoError(t, answer.WriteCSV(&out))
	return out.String()
}

func named(groups ...string) Query { return Query{Groups: groups} }

func namedAt(group string, at time.Time) Query { return Query{Groups: []string{group}, At: at} }
