package state

import "example.com/kafka-lookout/internal/history"

// These are the types that there is one of for every partition. Any change to a row needs a new version of the format.
type rowKind int

const (
	lengthRow rowKind = iota
	commitRow
	logRow
	markRow
	stampRow
	brokerRow
	rowKinds
)

func packCommit(p *packer, commit *history.Commit) {
	p.startRow(commitRow)
	number(p, &commit.Partition)
	number(p, &commit.Offset)
	number(p, &commit.Next)
	number(p, &commit.Overtaken)
	number(p, &commit.Doubtful)
	number(p, &commit.MovedAt)
	number(p, &commit.BacklogSince)
	number(p, &commit.HeldUpAt)
	number(p, &commit.QueuedAt)
	number(p, &commit.Content)
	boolean(p, &commit.SeenToMove)
	boolean(p, &commit.Draining)
	boolean(p, &commit.Uncommitted)
}

func packLog(p *packer, log *history.Log) {
	p.startRow(logRow)
	number(p, &log.Range.Start)
	number(p, &log.Range.End)
	number(p, &log.LocalStart)
	number(p, &log.Written.Earlier)
	number(p, &log.Written.Recent)
	number(p, &log.ValidAt)
	number(p, &log.ShrunkAt)
	boolean(p, &log.Seen)
	boolean(p, &log.Current)
	boolean(p, &log.EndRead)
}

func packMark(p *packer, mark *history.Mark) {
	p.startRow(markRow)
	number(p, &mark.Offset)
	number(p, &mark.From)
	number(p, &mark.Until)
}

func packStamp(p *packer, stamp *history.Stamp) {
	p.startRow(stampRow)
	number(p, &stamp.Offset)
	number(p, &stamp.OlderThan)
	number(p, &stamp.Timestamp)
}

func packBroker(p *packer, id *int32) {
	p.startRow(brokerRow)
	number(p, id)
}

func packTopic(p *packer, topic *history.Topic) {
	list(p, &topic.Logs, packLog)
	list(p, &topic.Timelines, func(p *packer, timeline *history.Timeline) { list(p, timeline, packMark) })
	list(p, &topic.Stamps, func(p *packer, stamps *history.Stamps) { list(p, stamps, packStamp) })
}

func packISRs(p *packer, isrs *[][]int32) {
	list(p, isrs, func(p *packer, isr *[]int32) { list(p, isr, packBroker) })
}
