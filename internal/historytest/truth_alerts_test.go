package historytest

import "example.com/kafka-lookout/internal/maybe"

// longestKeepFiring is how long a firing alert may outlast its condition.
const longestKeepFiring = 300

// pendingSeconds is each alert's documented `for`.
var pendingSeconds = map[string]float64{
	"KafkaConsumerLagging":          300,
	"KafkaConsumerStalled":          600,
	"KafkaConsumerStopped":          300,
	"KafkaIdleGroups":               300,
	"KafkaConsumerNotCommitting":    600,
	"KafkaConsumerOffsetOutOfRange": 300,
	"KafkaConsumerLostRecords":      0,
	"KafkaConsumerNearDataLoss":     120,
}

type alertKey struct {
	name     string
	severity string
	subject
}

// expectedAlert follows the latest and the earliest course that an alert may take.
type expectedAlert struct {
	condition verdict
	firing    verdict

	mustSince maybe.Of[float64]
	maySince  maybe.Of[float64]
	// lapsedAt is the first poll at which the condition could no longer hold.
	lapsedAt maybe.Of[float64]
}

func (a *expectedAlert) follow(condition verdict, pending, now float64) {
	a.condition = condition
	a.mustSince = maybe.If(condition.must, a.mustSince.Or(now))
	a.maySince = maybe.If(condition.may, a.maySince.Or(now))
	a.lapsedAt = maybe.If(!condition.may, a.lapsedAt.Or(now))

	keptFiring := a.firing.may && now-a.lapsedAt.Or(now) < longestKeepFiring
	a.firing.must = condition.must && now-a.mustSince.Value >= pending
	a.firing.may = keptFiring || (condition.may && now-a.maySince.Value >= pending)
}

func (t *truth) followAlerts() {
	t.expect("KafkaIdleGroups", "warning", subject{}, t.idleGroups().above(0))

	for _, g := range t.groups {
		about := subject{group: g.name}
		t.expect("KafkaConsumerStopped", "warning", about, t.stoppedTopics(g).above(0))
		t.expect("KafkaConsumerNotCommitting", "warning", about, t.notCommitting(g))
	}

	for _, p := range t.positions {
		about := p.subject()
		t.expect("KafkaConsumerLagging", "warning", about, p.lagging())
		t.expect("KafkaConsumerStalled", "warning", about, p.stalled())
		t.expect("KafkaConsumerOffsetOutOfRange", "warning", about, exactly(p.outOfRange() > 0))
		t.expect("KafkaConsumerLostRecords", "critical", about, p.lostLately().and(p.running()))
		t.expect("KafkaConsumerLostRecords", "warning", about, p.lostLately().and(p.stopped()))
		t.expect("KafkaConsumerNearDataLoss", "critical", about, p.nearDataLoss().and(p.running()))
		t.expect("KafkaConsumerNearDataLoss", "warning", about, p.nearDataLoss().and(p.stopped()))
	}
}

func (t *truth) expect(name, severity string, about subject, condition verdict) {
	key := alertKey{name: name, severity: severity, subject: about}
	if t.alerts[key] == nil {
		t.alerts[key] = &expectedAlert{}
	}
	t.alerts[key].follow(condition, pendingSeconds[name], t.now)
}
