package model

import (
	"fmt"

	"example.com/kafka-lookout/internal/cluster"
)

// Doubts says, for a person, what could not be seen. It is empty if all could.
func (m *Model) Doubts() []string {
	if !m.Connected() {
		if err := m.Source(MetadataSource).Err; err != nil {
			return []string{err.Error()}
		}
		return []string{"there is no recent metadata"}
	}

	doubts := m.SilentBrokers()
	for _, source := range m.Sources {
		if source.Err != nil {
			doubts = append(doubts, fmt.Sprintf("%s: %v", source.Name, source.Err))
		} else if !source.Tried {
			doubts = append(doubts, source.Name+": the first poll is under way")
		}
	}
	if m.PolicyRefusal != nil {
		doubts = append(doubts, "an older policy is in force: "+m.PolicyRefusal.Error())
	}
	if m.InternalTopicsHidden.Or(false) {
		doubts = append(doubts, "there are groups, but "+cluster.OffsetsTopic+" is hidden: grant Describe on it")
	}
	return doubts
}

// SilentBrokers describes each broker that Kafka lists although it has not answered.
func (m *Model) SilentBrokers() []string {
	const format = "broker %d (%s) is listed but does not answer, so the ISRs may be out of date"
	silent := []string{}
	for _, broker := range m.Brokers {
		if broker.Up && !broker.Reachable.Or(false) {
			silent = append(silent, fmt.Sprintf(format, broker.ID, broker.Address))
		}
	}
	return silent
}
