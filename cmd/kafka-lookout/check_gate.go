package main

import (
	"fmt"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
)

const namesPrinted = 50

type lossFlags struct {
	brokers []int32
	racks   []string
}

func (f lossFlags) given() bool { return len(f.brokers)+len(f.racks) > 0 }

// resolve refuses a name that matches nothing: a typing error must not pass as safe.
func (f lossFlags) resolve(topology *cluster.Topology) ([]int32, error) {
	var ids, lost []int32
	var racks []string
	for _, broker := range topology.Brokers {
		ids, racks = append(ids, broker.ID), append(racks, broker.Rack)
		if slices.Contains(f.brokers, broker.ID) || slices.Contains(f.racks, broker.Rack) {
			lost = append(lost, broker.ID)
		}
	}
	racks = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(racks))), func(rack string) bool { return rack == "" })
	for _, id := range f.brokers {
		if !slices.Contains(ids, id) {
			return nil, fmt.Errorf("--without-broker: there is no broker %d, only %v", id, ids)
		}
	}
	for _, rack := range f.racks {
		if !slices.Contains(racks, rack) {
			return nil, fmt.Errorf("--without-rack: no live broker is in rack %q; the racks are %q", rack, racks)
		}
	}
	return lost, nil
}

// gateReport says whether brokers can be stopped now.
type gateReport struct {
	Verdict      verdict            `json:"status"`
	Safe         bool               `json:"safe"`
	Brokers      []int32            `json:"without_brokers"`
	Topics       []risk.TopicImpact `json:"topics"`
	HaltedGroups []string           `json:"halted_groups"`
	StopsQuorum  bool               `json:"stops_quorum"`
	Broken       []string           `json:"already_broken_topics"`
	Unknown      []string           `json:"unknown"`
}

func newGateReport(snapshot *cluster.Snapshot, loss lossFlags) (judgement, error) {
	r := &gateReport{
		Verdict: unknown, Brokers: append([]int32{}, loss.brokers...), Unknown: snapshot.Blindness(),
		Topics: []risk.TopicImpact{}, HaltedGroups: []string{}, Broken: []string{},
	}
	if snapshot.Topology == nil {
		return r, nil
	}
	var err error
	if r.Brokers, err = loss.resolve(snapshot.Topology); err != nil {
		return nil, err
	}
	gate := risk.Judge(snapshot, r.Brokers)
	r.Verdict = judge(gate.Unsafe(), len(gate.Doubts) > 0, false)
	r.Safe, r.StopsQuorum, r.Unknown = r.Verdict == healthy, gate.StopsQuorum, gate.Doubts
	r.Topics, r.Broken = append(r.Topics, gate.Impact.Topics...), append(r.Broken, gate.Broken...)
	for _, group := range gate.Impact.HaltedGroups {
		r.HaltedGroups = append(r.HaltedGroups, cluster.Label(group))
	}
	return r, nil
}

func (r *gateReport) outcome() verdict { return r.Verdict }

func (r *gateReport) headline() string {
	loss := "losing broker " + strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Brokers), "[]"), " ", ", ")
	switch {
	case r.Verdict == healthy:
		return "SAFE: " + loss + " would take no partition offline, stop no writes and halt no group"
	case r.Verdict == unknown:
		return "UNKNOWN: " + r.Unknown[0]
	case r.StopsQuorum:
		return "NOT SAFE: " + loss + " would leave too few controllers for a quorum"
	case len(r.Topics) == 0:
		return "NOT SAFE: partitions are already offline or under min ISR in " + plural(len(r.Broken), "topic")
	default:
		return fmt.Sprintf("NOT SAFE: %s would hit %s and halt %s", loss, plural(len(r.Topics), "topic"), plural(len(r.HaltedGroups), "group"))
	}
}

func (r *gateReport) print(out *terminal) {
	out.linef("%s", r.headline())
	topics := make([]string, len(r.Topics))
	for i, topic := range r.Topics {
		topics[i] = topic.Topic + ": " + describeHarm(topic)
	}
	for _, section := range []struct {
		title string
		items []string
	}{{"Topics hit:", topics}, {"Groups halted:", r.HaltedGroups}, {"Already offline or under min ISR:", r.Broken}} {
		if len(section.items) > 0 {
			out.linef("")
			out.linef("%s", section.title)
			out.list("  ", section.items, namesPrinted)
		}
	}
	printUnknown(out, r.Unknown)
	if r.Verdict == critical && !r.StopsQuorum {
		out.linef("")
		out.linef("Next: if replicas are catching up, wait with --wait. If there are too few, add some with `kafka-lookout plan`.")
	}
}

func describeHarm(topic risk.TopicImpact) string {
	var harms []string
	add := func(partitions []int32, harm string) {
		if len(partitions) > 0 {
			harms = append(harms, plural(len(partitions), "partition")+" "+harm)
		}
	}
	add(topic.Offline, "offline")
	add(topic.Unwritable, "refusing acks=all")
	add(topic.Unclean, "losing records to an unclean election")
	return strings.Join(harms, ", ")
}
