// Package chaos breaks brokers, daemons and Alertmanager at random, and holds the daemons' own pushes to two
// properties at the webhook: every lasting outage pages, and no alert is resolved while its cause remains.
package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var onlySeed = flag.Uint64("seed", 0, "run only the chaos with this seed")

// stage is a cluster of three brokers, its daemons and their Alertmanager.
type stage interface {
	Kill(broker int32)
	Freeze(broker int32)
	Restart(broker int32)
	setDaemon(index int, state daemonState)
	setAlertmanager(up bool)
	// notices returns what the webhook has been told since the last call.
	notices() []notice
}

type daemonState string

const (
	watching  daemonState = "watching"
	dead      daemonState = "dead"
	cutOff    daemonState = "cut off"
	suspended daemonState = "suspended"
)

// chaos is one run. It knows the truth, since it makes it.
type chaos struct {
	stage  stage
	random *rand.Rand
	limits limits
	judge  *judge

	// downSince holds the brokers that are dead or frozen.
	downSince      map[int32]time.Time
	daemons        []*daemon
	alertmanagerUp bool
	// alertmanagerSince is when it was last started.
	alertmanagerSince time.Time
	// repairs holds what is to be mended, and when.
	repairs []repair

	startedAt time.Time
	log       strings.Builder
}

type daemon struct {
	state daemonState
	since time.Time
	// sawAt holds when this process must first have seen each present cause.
	sawAt map[string]time.Time
}

type repair struct {
	at   time.Time
	mend func()
}

func newChaos(s stage, random *rand.Rand, daemons int, within limits) *chaos {
	c := &chaos{
		stage:             s,
		random:            random,
		limits:            within,
		downSince:         map[int32]time.Time{},
		alertmanagerUp:    true,
		alertmanagerSince: time.Now(),
		startedAt:         time.Now(),
	}
	c.judge = newJudge(c)
	for range daemons {
		c.daemons = append(c.daemons, &daemon{state: watching, since: time.Now(), sawAt: map[string]time.Time{}})
	}
	return c
}

// run lets time pass a second at a time, with a new fault every so often if that is not 0.
func (c *chaos) run(t *testing.T, duration, faultEvery time.Duration) {
	end := time.Now().Add(duration)
	for time.Now().Before(end) {
		time.Sleep(time.Second)
		require.NoError(t, c.judge.observe(), "what happened:\n%s", &c.log)

		c.mend(time.Now())
		if faultEvery > 0 && c.random.Int64N(int64(faultEvery)) < int64(time.Second) {
			c.breakSomething()
		}
	}
}

func (c *chaos) mend(dueBy time.Time) {
	var later []repair
	for _, r := range c.repairs {
		if r.at.After(dueBy) {
			later = append(later, r)
		} else {
			r.mend()
		}
	}
	c.repairs = later
}

func (c *chaos) breakSomething() {
	var mend func()
	switch c.random.IntN(7) {
	case 0, 1, 2:
		mend = c.breakBroker(1 + c.random.Int32N(3))
	case 3, 4, 5:
		mend = c.breakDaemon(c.random.IntN(len(c.daemons)))
	default:
		mend = c.stopAlertmanager()
	}
	if mend != nil {
		length := c.limits.faultLengths[c.random.IntN(len(c.limits.faultLengths))]
		c.repairs = append(c.repairs, repair{at: time.Now().Add(length), mend: mend})
	}
}

// breakBroker leaves one broker up. To a daemon, losing that one too is the same as being cut off.
func (c *chaos) breakBroker(id int32) (mend func()) {
	if _, isDown := c.downSince[id]; isDown || len(c.downSince) == 2 {
		return nil
	}
	if c.random.IntN(2) == 0 {
		return c.killBroker(id)
	}
	c.note("broker %d freezes", id)
	c.stage.Freeze(id)
	return c.markDown(id)
}

func (c *chaos) killBroker(id int32) (mend func()) {
	c.note("broker %d is killed", id)
	c.stage.Kill(id)
	return c.markDown(id)
}

func (c *chaos) markDown(id int32) (mend func()) {
	c.downSince[id] = time.Now()
	return func() {
		c.note("broker %d comes back", id)
		delete(c.downSince, id)
		c.stage.Restart(id)
	}
}

func (c *chaos) breakDaemon(index int) (mend func()) {
	if c.daemons[index].state != watching {
		return nil
	}
	faults := []daemonState{dead, cutOff, suspended}
	c.setDaemon(index, faults[c.random.IntN(len(faults))])
	return func() { c.setDaemon(index, watching) }
}

func (c *chaos) setDaemon(index int, state daemonState) {
	c.note("daemon %d is %s", index, state)
	c.stage.setDaemon(index, state)

	d := c.daemons[index]
	d.state = state
	d.since = time.Now()
	if state == dead {
		clear(d.sawAt)
	}
}

func (c *chaos) stopAlertmanager() (mend func()) {
	if !c.alertmanagerUp {
		return nil
	}
	c.note("Alertmanager stops")
	c.alertmanagerUp = false
	c.stage.setAlertmanager(false)
	// It forgets its alerts, so each must be notified anew.
	clear(c.judge.firing)

	return func() {
		c.note("Alertmanager starts")
		c.stage.setAlertmanager(true)
		c.alertmanagerUp = true
		c.alertmanagerSince = time.Now()
	}
}

func (c *chaos) note(format string, args ...any) {
	fmt.Fprintf(&c.log, "%8s  %s\n", time.Since(c.startedAt).Round(time.Second), fmt.Sprintf(format, args...))
}
