package report

import (
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// Count is a number that is null in JSON while it is unknown.
type Count = maybe.Of[int64]

func toCount(n maybe.Of[int]) Count { return maybe.If(n.Known, int64(n.Value)) }

func countIf(known bool, n int) Count { return maybe.If(known, int64(n)) }

// Heading says whose status it is, and when.
type Heading struct {
	Version  string    `json:"version"`
	Time     time.Time `json:"time"`
	Cluster  string    `json:"cluster,omitempty"`
	Clusters []string  `json:"clusters,omitempty"`
	Notice   string    `json:"notice,omitempty"`
}

// Status is a daemon's view of one cluster. Its lists are cut short, so that it is small on any cluster.
type Status struct {
	Heading
	Verdict Verdict   `json:"verdict"`
	Firing  []Finding `json:"firing"`
	Pending []Finding `json:"pending"`
	// Unknown says what could not be seen.
	Unknown []string `json:"unknown"`
	Totals  Totals   `json:"totals"`
	Racks   []Rack   `json:"racks"`
	// Losses holds the worst of the LossCount losses that would, or might, do harm.
	Losses      []Loss   `json:"worst_losses"`
	LossCount   Count    `json:"harmful_losses"`
	WorstGroups []Group  `json:"worst_groups"`
	Sources     []Source `json:"sources"`
}

// Totals sums up the cluster.
type Totals struct {
	Brokers      Count `json:"brokers"`
	BrokersUp    Count `json:"brokers_up"`
	Partitions   Count `json:"partitions"`
	Offline      Count `json:"offline_partitions"`
	Groups       Count `json:"groups"`
	HaltedGroups Count `json:"groups_without_coordinator"`
}

// Source is the state of one source.
type Source struct {
	Name            string            `json:"name"`
	OK              bool              `json:"ok"`
	Supported       bool              `json:"supported"`
	Error           string            `json:"error,omitempty"`
	AgeSeconds      maybe.Of[float64] `json:"age_seconds"`
	DurationSeconds float64           `json:"duration_seconds"`
}

// NewStatus keeps at most so many hits of each finding.
func NewStatus(heading Heading, view *collector.View, evaluation maybe.Of[alerts.Evaluation], hits int) *Status {
	s := &Status{
		Heading:     heading,
		Firing:      newFindings(evaluation.Value.Alerts, alerts.Alert.Firing, hits),
		Pending:     newFindings(evaluation.Value.Alerts, alerts.Alert.Pending, hits),
		Unknown:     append(doubtsAbout(view.Model, evaluation), backlogDoubts(view.Selected, true)...),
		Racks:       []Rack{},
		Losses:      []Loss{},
		WorstGroups: worstGroups(view.Selected),
	}
	for _, source := range view.Model.Sources {
		s.Sources = append(s.Sources, newSource(source, heading.Time))
	}
	if view.Model.Connected() {
		s.Totals = newTotals(view)
		s.Racks = newRacks(view.Model)
	}
	if view.Selected.Losses.Known {
		losses := harmfulLosses(view.Selected.Losses.Value)
		s.Losses = losses[:min(len(losses), lossesShown)]
		s.LossCount = countIf(true, len(losses))
	}

	s.Verdict = evidence{
		critical: anyCritical(s.Firing),
		pending:  anyCritical(s.Pending) || hasOutage(view),
		doubts:   s.Unknown,
		warnings: len(s.Firing) > 0 || len(s.Pending) > 0,
	}.verdict()
	return s
}

func newSource(source model.Source, now time.Time) Source {
	entry := Source{
		Name:            source.Name,
		OK:              source.OK(),
		Supported:       !source.Unsupported,
		AgeSeconds:      maybe.Map(source.LastSuccess, func(t time.Time) float64 { return now.Sub(t).Seconds() }),
		DurationSeconds: source.Duration.Seconds(),
	}
	if source.Err != nil {
		entry.Error = source.Err.Error()
	}
	return entry
}

func newTotals(view *collector.View) Totals {
	m := view.Model
	var partitions, offline int
	for _, topic := range view.Selected.Topics {
		partitions += len(topic.Partitions)
		offline += topic.Offline + countLedBy(topic, m.Failover.Silent)
	}

	seesAllGroups := m.AllGroupsRead && maybe.Is(m.UnlistedOffsetsPartitions, 0)
	seesAllCoordinators := seesAllGroups
	halted := 0
	for _, group := range view.Selected.Groups {
		if !group.CoordinatorAvailable.Known {
			seesAllCoordinators = false
		}
		if group.Halted() {
			halted++
		}
	}

	return Totals{
		Brokers:      countIf(true, len(m.Brokers)),
		BrokersUp:    countIf(true, countUp(m.Brokers)),
		Partitions:   countIf(true, partitions),
		Offline:      countIf(true, offline),
		Groups:       countIf(seesAllGroups, len(view.Selected.Groups)),
		HaltedGroups: countIf(seesAllCoordinators || halted > 0, halted),
	}
}

// countLedBy counts the partitions that these brokers lead.
func countLedBy(topic *model.Topic, brokers []int32) int {
	if len(brokers) == 0 {
		return 0
	}
	count := 0
	for _, partition := range topic.Partitions {
		if slices.Contains(brokers, partition.Leader) {
			count++
		}
	}
	return count
}

// HasRacks reports whether any broker names its rack.
func (s *Status) HasRacks() bool {
	return slices.ContainsFunc(s.Racks, func(rack Rack) bool { return rack.Name != "" })
}

// hasOutage catches one that began after the rules were last evaluated.
func hasOutage(view *collector.View) bool {
	m := view.Model
	isMissed := func(broker model.Broker) bool { return !isUp(broker) && !broker.Load.IsExpendable() }
	isOffline := func(topic *model.Topic) bool {
		isExempt := topic.Terms.Expendable || topic.Terms.Ignore
		return !isExempt && topic.Offline+countLedBy(topic, m.Failover.Silent) > 0
	}
	if !m.Connected() {
		return false
	}
	return slices.ContainsFunc(m.Brokers, isMissed) || slices.ContainsFunc(view.Selected.Topics, isOffline)
}
