package history

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Without a look at the batches, at most so many offsets in a row are taken to be markers and aborted records.
const longestRunWithoutRecords = 100

// Backlog is what is left to read after one commit.
type Backlog struct {
	// First is the first offset that may be a record.
	First int64
	// Sure is an offset at or before which there is one. It is unknown if the whole backlog may be markers.
	Sure maybe.Of[int64]
}

// Backlog returns that of the i-th commit, and whether there is any.
func (p *Position) Backlog(i int, log maybe.Of[cluster.Log]) (backlog Backlog, exists bool) {
	lag := p.Lag(i, log)
	if !lag.Known {
		return Backlog{}, false
	}
	commit := &p.Commits[i]
	end := log.Value.End

	// A share group's start offset is stored late, so there its lag says more.
	first := max(commit.Next, end-lag.Value)
	sure := max(first, commit.sureRecordBy(p.MayHaveMarkers))
	return Backlog{First: first, Sure: maybe.If(sure < end, sure)}, first < end
}

// Verified reports whether the first offset is known to be a record.
func (b Backlog) Verified() bool { return maybe.Is(b.Sure, b.First) }

func (c *Commit) sureRecordBy(mayHaveMarkers bool) int64 {
	if mayHaveMarkers && c.Content == cluster.Unverified {
		return c.Next + longestRunWithoutRecords
	}
	return c.Next
}
