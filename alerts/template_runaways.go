package alerts

import "sync"

// A rule may have thousands of alerts. Once a template has run away for so many,
// the rest get its error unasked until the next evaluation.
const runawayLimit = 3

// runaways counts how often each template has used up its budget. It is safe for concurrent use.
type runaways struct {
	mu sync.Mutex
	// evaluation stands for the one that the counts belong to.
	evaluation *lookups
	bySource   map[string]int
}

func (r *runaways) add(evaluation *lookups, source string) {
	r.mu.Lock()
	defer r.mu.Unlock()

	if r.bySource == nil || r.evaluation != evaluation {
		r.evaluation = evaluation
		r.bySource = map[string]int{}
	}
	r.bySource[source]++
}

func (r *runaways) tooMany(evaluation *lookups, source string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()

	return r.evaluation == evaluation && r.bySource[source] >= runawayLimit
}
