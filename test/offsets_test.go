package test

import (
	"fmt"
)

func offsetsLost(group string) string {
	return fmt.Sprintf("kafka_consumergroup_offsets_lost{consumergroup=%q} 1", group)
}

func currentOffset(group string, offset int64) string {
	const format = `kafka_consumergroup_current_offset{consumergroup=%q,topic="orders",partition="0"} %d`
	return fmt.Sprintf(format, group, offset)
}
