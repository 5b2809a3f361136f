package risk

import "example.com/kafka-lookout/internal/model"

// Losses holds the impact of every single loss.
type Losses struct {
	// Brokers has each live broker, and Racks each rack with one.
	Brokers map[int32]*Impact
	Racks   map[string]*Impact
}

// EachLoss predicts the loss of every broker and every rack, one at a time. The inventory must be connected.
func EachLoss(inventory *model.Inventory) Losses {
	losses := Losses{Brokers: map[int32]*Impact{}, Racks: map[string]*Impact{}}
	withRack := map[int32]*Impact{}
	for _, broker := range inventory.Topology.LiveBrokers() {
		losses.Brokers[broker.ID] = &Impact{}
		if broker.Rack == "" {
			continue
		}
		if losses.Racks[broker.Rack] == nil {
			losses.Racks[broker.Rack] = &Impact{}
		}
		withRack[broker.ID] = losses.Racks[broker.Rack]
	}
	predict(inventory, losses.Brokers)
	predict(inventory, withRack)
	return losses
}

// Without predicts the loss of all these brokers together. The inventory must be connected.
func Without(inventory *model.Inventory, brokers []int32) *Impact {
	impact := &Impact{}
	lossOf := map[int32]*Impact{}
	for _, id := range brokers {
		lossOf[id] = impact
	}
	predict(inventory, lossOf)
	return impact
}
