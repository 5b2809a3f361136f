package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
)

// lossFlags name the brokers whose loss is to be judged.
type lossFlags struct {
	brokers []int32
	racks   []string
}

func (f *lossFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.Int32SliceVar(&f.brokers, "without-broker", nil,
		"predict the loss of the broker or controller with this `ID` (repeatable)")
	flags.StringArrayVar(&f.racks, "without-rack", nil, "predict the loss of the rack with this `NAME` (repeatable)")
}

func (f *lossFlags) given() bool { return len(f.brokers) > 0 || len(f.racks) > 0 }

// resolve refuses a name that matches nothing: a typing error must not pass as safe.
func (f *lossFlags) resolve(m *model.Model) ([]int32, error) {
	if !m.Connected() {
		return f.brokers, nil
	}

	var ids, lost []int32
	var racks []string
	for _, broker := range m.Brokers {
		ids = append(ids, broker.ID)
		if broker.Rack != "" && !slices.Contains(racks, broker.Rack) {
			racks = append(racks, broker.Rack)
		}
		if slices.Contains(f.brokers, broker.ID) || slices.Contains(f.racks, broker.Rack) {
			lost = append(lost, broker.ID)
		}
	}
	slices.Sort(racks)

	for _, id := range f.brokers {
		if slices.Contains(ids, id) {
			continue
		}
		if !mayBeVoter(m, id) {
			return nil, fmt.Errorf("--without-broker: there is no broker %d, only %v", id, ids)
		}
		lost = append(lost, id)
	}
	for _, rack := range f.racks {
		if !slices.Contains(racks, rack) {
			return nil, fmt.Errorf("--without-rack: no live broker is in rack %q; the racks are %q", rack, racks)
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost), nil
}

// mayBeVoter is true of any ID during an election. The gate stays shut until the voters can be read.
func mayBeVoter(m *model.Model, id int32) bool {
	isIt := func(voter cluster.Voter) bool { return voter.ID == id }
	return slices.ContainsFunc(m.Quorum.Voters, isIt) || m.Source(poll.SourceQuorum).Err != nil
}
