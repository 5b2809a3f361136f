package model

import "example.com/kafka-lookout/internal/text"

// LostOffsets is a group whose commits vanished with their offsets partition, and are not back.
// Kafka may no longer know the group.
type LostOffsets struct {
	Group string
	// Label is the name as valid UTF-8.
	Label string
	// OwnerIfGone is its owner, if it is no longer among the Groups.
	OwnerIfGone string
}

// addLostOffsets needs no recent reading of the groups, as only one that contradicts a loss ends it.
func (inv *Inventory) addLostOffsets(snapshot Snapshot) {
	for _, pin := range snapshot.Memory.Consumption.Pins {
		if pin.IsLost() {
			inv.LostOffsets = append(inv.LostOffsets, LostOffsets{Group: pin.Group, Label: text.Label(pin.Group)})
		}
	}
}
