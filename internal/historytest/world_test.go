package historytest

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
)

const (
	// Producers, consumers and retention act once in each step. Polls fall on the borders between steps.
	step       = 5.0
	actionTime = 2.0
	// instant is more than a poll takes, and less than the time to the next action.
	instant = 0.5

	brokers = 2
)

// world is a cluster with its applications, and the record of all that they did.
type world struct {
	seed    uint64
	random  *rand.Rand
	cluster *simulator.Cluster
	origin  time.Time
	now     float64

	mayRead bool
	// interval is the daemon's offsets interval.
	interval float64
	// transactional is false for a cluster without __transaction_state.
	transactional bool

	topics []*topic
	groups []*group
	events []event
}

// event is a line of the history that a failure prints.
type event struct {
	at float64
	// topic is empty for an event that concerns them all.
	topic string
	text  string
}

func newWorld(t *testing.T, seed uint64, mayRead bool) *world {
	simulated, err := simulator.Start(simulator.Options{Brokers: brokers, InMemory: true})
	require.NoError(t, err)
	t.Cleanup(simulated.Close)
	simulated.DenyRead(!mayRead)

	w := &world{
		seed:    seed,
		random:  rand.New(rand.NewPCG(seed, 0)),
		cluster: simulated,
		origin:  time.Now(),
		mayRead: mayRead,
	}
	w.interval = oneOf(w.random, 15.0, 15.0, 30.0, 60.0)
	w.transactional = w.chance(0.75)

	simulated.CreateTopic(cluster.OffsetsTopic, simulator.Spread(2, 2, brokers, 0), nil)
	if w.transactional {
		simulated.CreateTopic(cluster.TransactionsTopic, simulator.Spread(1, 2, brokers, 0), nil)
	}
	for _, name := range []string{"orders", "payments"} {
		w.topics = append(w.topics, w.newTopic(name))
	}
	for _, name := range []string{"billing", "search", oneOf(w.random, "audit", "audit", throwAwayGroup)} {
		w.groups = append(w.groups, w.newGroup(name))
	}
	return w
}

func (w *world) runFor(seconds float64) {
	end := w.now + seconds
	for border := w.now; border < end; border += step {
		w.now = border + actionTime
		w.sleepUntil(w.now)

		for _, t := range w.topics {
			w.produce(t)
			w.enforceRetention(t)
		}
		for _, g := range w.groups {
			w.consume(g)
		}
	}

	w.now = end
	w.sleepUntil(end)
}

func (w *world) sleepUntil(seconds float64) {
	time.Sleep(time.Until(w.timeAt(seconds)))
}

func (w *world) timeAt(seconds float64) time.Time {
	return w.origin.Add(duration(seconds))
}

func (w *world) note(topic, format string, args ...any) {
	w.events = append(w.events, event{at: w.now, topic: topic, text: fmt.Sprintf(format, args...)})
}

func (w *world) chance(probability float64) bool {
	return w.random.Float64() < probability
}

// aboutEvery is true in one step of so many seconds, on average.
func (w *world) aboutEvery(seconds float64) bool {
	return w.chance(step / seconds)
}

func oneOf[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func duration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second))
}
