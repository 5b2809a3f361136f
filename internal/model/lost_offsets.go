package model

import (
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/text"
)

// LostOffsets is a group whose commits vanished with their offsets partition, and are not back.
// Kafka may no longer know the group.
type LostOffsets struct {
	Group string
	// Label is the name as valid UTF-8.
	Label string
	Cause history.LossCause
	// OwnerIfGone is its owner, if it is no longer among the Groups.
	OwnerIfGone string
}

// addLostOffsets needs no recent reading of the groups, as only one that contradicts a loss ends it.
func (inv *Inventory) addLostOffsets(snapshot Snapshot) {
	for _, pin := range snapshot.Memory.Consumption.Pins {
		if pin.IsLost() {
			lost := LostOffsets{Group: pin.Group, Label: text.Label(pin.Group), Cause: pin.Cause}
			inv.LostOffsets = append(inv.LostOffsets, lost)
		}
	}
}
