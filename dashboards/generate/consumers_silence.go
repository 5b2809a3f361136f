package main

func addSilence(b *board) {
	const (
		maxSilence = "max by (topic) (kafka_topic_max_silence_seconds)"
		silence    = "max by (topic) (kafka_topic_silence_seconds unless on (topic) kafka_topic_ignored)"
	)
	used := topics.ofChosenOwner(silence + " / " + maxSilence)

	b.addRow("Topics that the policy gives a max_silence")
	b.addRanking(ranking{
		title:         "Closest to max_silence",
		description:   "The top 25, by the time since the last write. At 100%, the producers count as stopped.",
		unit:          "percentunit",
		expr:          topics.withColumn(topics.withOwner("topk(25, "+used+")"), "max_silence", maxSilence),
		secondsColumn: "max_silence",
		redFrom:       1,
	})
	b.addGraph(graph{
		title:       "Silence against max_silence",
		description: "The top 10. It is empty unless the policy sets max_silence.",
		unit:        "percentunit",
		queries: []query{{
			expr:   "topk(10, " + used + ")",
			legend: "{{topic}}",
		}},
	})
}
