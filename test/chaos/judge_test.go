package chaos

import (
	"fmt"
	"maps"
	"time"
)

// notice is one alert in a call of the webhook.
type notice struct {
	labels map[string]string
	firing bool
}

// judge holds what the webhook is told to the truth.
type judge struct {
	*chaos
	// firing holds, for each cause, the names of its alerts that the webhook takes to be firing.
	firing map[string]map[string]bool
	tally  tally
}

// tally counts the checks that could have failed.
type tally struct {
	pages       int
	resolutions int
	// heldSeconds is for how long an alert fired while no daemon was watching.
	heldSeconds int
}

func newJudge(c *chaos) *judge { return &judge{chaos: c, firing: map[string]map[string]bool{}} }

func (j *judge) observe() error {
	causes := j.causes()
	for _, n := range j.stage.notices() {
		if err := j.hear(n, causes); err != nil {
			return err
		}
	}

	isWatched := false
	for _, d := range j.daemons {
		j.followSight(d, causes)
		if err := j.requireNotified(d, causes); err != nil {
			return err
		}
		isWatched = isWatched || d.state == watching
	}
	if !isWatched && len(j.firing["KafkaCoordinatorUnavailable"]) > 0 {
		j.tally.heldSeconds++
	}
	return nil
}

func (j *judge) hear(n notice, causes map[string]cause) error {
	name := causeOf(n.labels)
	alert := n.labels["alertname"]
	if j.firing[name] == nil {
		j.firing[name] = map[string]bool{}
	}
	if j.firing[name][alert] == n.firing {
		return nil
	}

	if n.firing {
		j.note("    %s fires", name)
		j.firing[name][alert] = true
		return nil
	}
	j.note("    %s is resolved", name)
	delete(j.firing[name], alert)
	j.tally.resolutions++

	remaining, remains := causes[name]
	if remains && len(j.firing[name]) == 0 && time.Since(remaining.since) > j.limits.warmUp {
		return fmt.Errorf("%s was resolved while its cause remains", name)
	}
	return nil
}

// followSight notes what a daemon must have seen. It keeps that through any trouble but its own death.
func (j *judge) followSight(d *daemon, causes map[string]cause) {
	maps.DeleteFunc(d.sawAt, func(name string, sawAt time.Time) bool {
		present, holds := causes[name]
		return !holds || present.since.After(sawAt)
	})
	if d.state != watching || time.Since(d.since) < j.limits.warmUp {
		return
	}

	for name, present := range causes {
		_, hasSeen := d.sawAt[name]
		if !hasSeen && time.Since(present.since) >= j.limits.detection {
			d.sawAt[name] = time.Now()
		}
	}
}

func (j *judge) requireNotified(d *daemon, causes map[string]cause) error {
	canPush := d.state == cutOff || d.state == watching && time.Since(d.since) >= j.limits.warmUp
	if !canPush || !j.alertmanagerUp || time.Since(j.alertmanagerSince) < j.limits.resend {
		return nil
	}

	for name, sawAt := range d.sawAt {
		wait := causes[name].wait
		if wait == 0 || time.Since(sawAt) < wait {
			continue
		}
		if len(j.firing[name]) == 0 {
			return fmt.Errorf("%s has not fired, %s after it began", name, time.Since(causes[name].since))
		}
		if time.Since(sawAt) < wait+time.Second {
			j.tally.pages++
		}
	}
	return nil
}
