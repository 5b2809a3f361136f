package cluster

import "fmt"

// Blindness says, for a person, what could not be seen. It is empty if all could.
func (s *Snapshot) Blindness() []string {
	if s.Topology == nil {
		return []string{fmt.Sprint(s.Source(SourceMetadata).Err)}
	}
	doubts := s.SilentBrokers()
	for _, source := range s.Sources {
		if source.Err != nil {
			doubts = append(doubts, fmt.Sprintf("%s: %v", source.Name, source.Err))
		}
	}
	if s.InternalTopicsHidden() {
		doubts = append(doubts, "there are groups, but "+OffsetsTopic+" is hidden: grant Describe on it")
	}
	return doubts
}

// SilentBrokers describes each broker that Kafka lists although it does not answer.
func (s *Snapshot) SilentBrokers() []string {
	silent := []string{}
	for _, broker := range s.Topology.LiveBrokers() {
		if !s.Reachable[broker.ID] {
			silent = append(silent, fmt.Sprintf("broker %d (%s) is listed but does not answer, so the ISRs may be out of date", broker.ID, broker.Address))
		}
	}
	return silent
}
