package plan

// ChangeMinISR returns the commands, if any, that change a topic's min.insync.replicas.
// They must not be run while a partition of it is offline, which would then stay so.
func (t Tools) ChangeMinISR(topic string, from, to int) []string {
	return t.changeMinISR(topic, from, to)
}
