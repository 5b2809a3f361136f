package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// askIfRewritten looks up where the records begin that are newer than our last sight of each log in doubt.
func (t OffsetsTopic) askIfRewritten(ask Ask) []cluster.TimeAnswer {
	var questions cluster.Questions
	for i, log := range t.Logs {
		if log.awaitsAnswer() {
			questions.Times = append(questions.Times, t.question(int32(i)))
		}
	}
	if len(questions.Times) == 0 {
		return nil
	}
	answers, _ := ask(questions)
	return answers.Times
}

func (l OffsetsLog) awaitsAnswer() bool { return l.AskedAt != Never && !l.Rewritten.Known }

func (t OffsetsTopic) question(partition int32) cluster.TimeQuery {
	topic := cluster.TopicKey{ID: t.ID, Name: cluster.OffsetsTopic}
	return cluster.TimeQuery{
		PartitionKey: cluster.PartitionKey{Topic: topic, Partition: partition},
		From:         int64(t.Logs[partition].IntactAt),
	}
}

// learn takes the answers. In the same log the newer records begin at the old end, or a
// little before it if the broker's clock is ahead of ours. In a new one they begin at its start.
func (t OffsetsTopic) learn(answers []cluster.TimeAnswer) OffsetsTopic {
	if !slices.ContainsFunc(t.Logs, OffsetsLog.awaitsAnswer) {
		return t
	}
	t.Logs = slices.Clone(t.Logs)
	for _, answer := range answers {
		partition := answer.Query.Partition
		if int(partition) >= len(t.Logs) || answer.Query != t.question(partition) {
			continue
		}
		log := &t.Logs[partition]
		log.Rewritten = maybe.Known(answer.Found && 2*answer.Offset < log.End)
	}
	return t
}
