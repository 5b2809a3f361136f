package main

func producersBoard() *board {
	const description = "The probe's latency and failures (LOOKOUT_PROBE_ENABLED), and the health of the monitor."
	b := newBoard("producers", "Producers and monitor", description)
	addProducerHealth(b)
	addProbe(b)
	addMonitor(b)
	return b
}

func addProducerHealth(b *board) {
	b.addRow("Health")
	b.addTile(tile{
		title:       "Brokers failing deliveries",
		description: "Brokers where the probe could not deliver its last record.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - min by (broker) (kafka_probe_delivery_success))",
	})
	b.addTile(tile{
		title:       "Brokers failing commits",
		description: "Brokers where the probe's last commit failed.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - min by (broker) (kafka_probe_commit_success))",
	})
	b.addTile(tile{
		title:       "Recent record loss",
		description: "1 if an acknowledged record was lost in the last 30 minutes.",
		unit:        "none",
		redFrom:     1,
		expr:        "max(kafka_probe_recent_loss)",
	})
	b.addTile(tile{
		title:       "Delivery budget used",
		description: "The largest share of its timeout or retries that a record needed in the last 30 minutes.",
		unit:        "percentunit",
		redFrom:     0.6,
		expr:        "max(kafka_probe_recent_budget_used_ratio)",
	})
	b.addTile(tile{
		title:       "Failing sources",
		description: "Sources whose last poll failed. What they could not read is unknown.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - max by (source) (kafka_lookout_poll_success))",
	})
	b.addTile(tile{
		title:       "Metadata age",
		description: "The time since leaders and ISRs were last read.",
		unit:        "s",
		redFrom:     60,
		expr:        `time() - max(kafka_lookout_poll_last_success_timestamp_seconds{source="metadata"})`,
	})
}

func addProbe(b *board) {
	b.addRow("Probe")
	b.addGraph(graph{
		title:       "Produce latency",
		description: "The 99th percentile, retries included.",
		unit:        "s",
		queries:     []query{p99ByBroker("kafka_probe_produce_duration_seconds")},
	})
	b.addGraph(graph{
		title:       "End-to-end latency",
		description: "The 99th percentile, from creating a record to reading it.",
		unit:        "s",
		queries:     []query{p99ByBroker("kafka_probe_end_to_end_duration_seconds")},
	})
	b.addGraph(graph{
		title:       "Commit latency",
		description: "The 99th percentile.",
		unit:        "s",
		queries:     []query{p99ByBroker("kafka_probe_commit_duration_seconds")},
	})
	b.addGraph(graph{
		title:       "Last write outage",
		description: "From the first record that met trouble to the next acknowledgement.",
		unit:        "s",
		queries: []query{{
			expr:   "max by (broker) (kafka_probe_last_write_outage_seconds)",
			legend: "broker {{broker}}",
		}},
	})
	b.addGraph(graph{
		title:       "Produce attempts",
		description: "Produce requests per second, by broker.",
		unit:        "reqps",
		queries: []query{{
			expr:   "sum by (broker) (rate(kafka_probe_attempts_total[$__rate_interval]))",
			legend: "broker {{broker}}",
		}},
	})
	b.addGraph(graph{
		title:       "Retries and failures",
		description: "By error.",
		unit:        "short",
		queries: []query{
			{
				expr:   "sum by (error) (increase(kafka_probe_retries_total[$__rate_interval]))",
				legend: "retried: {{error}}",
			},
			{
				expr:   "sum by (error) (increase(kafka_probe_failed_deliveries_total[$__rate_interval]))",
				legend: "failed: {{error}}",
			},
		},
	})
}

func p99ByBroker(histogram string) query {
	return query{
		expr:   "histogram_quantile(0.99, sum by (le, broker) (rate(" + histogram + "_bucket[$__rate_interval])))",
		legend: "broker {{broker}}",
	}
}

func addMonitor(b *board) {
	b.addRow("Monitor")
	b.addGraph(graph{
		title:       "Poll failures",
		description: "1 while a source's polls fail.",
		unit:        "none",
		queries: []query{{
			expr:   "1 - max by (source) (kafka_lookout_poll_success)",
			legend: "{{source}}",
		}},
	})
	b.addGraph(graph{
		title:       "Poll duration",
		description: "By source.",
		unit:        "s",
		queries: []query{{
			expr:   "max by (source) (kafka_lookout_poll_duration_seconds)",
			legend: "{{source}}",
		}},
	})
	b.addGraph(graph{
		title:       "Requests to Kafka",
		description: "By API.",
		unit:        "reqps",
		queries: []query{{
			expr:   "sum by (api) (rate(kafka_lookout_requests_total[$__rate_interval]))",
			legend: "{{api}}",
		}},
	})
	b.addGraph(graph{
		title:       "Memory",
		description: "Resident memory of each daemon.",
		unit:        "bytes",
		queries: []query{{
			expr:   "max by (instance) (process_resident_memory_bytes and on (job, instance) kafka_up)",
			legend: "{{instance}}",
		}},
	})
}
