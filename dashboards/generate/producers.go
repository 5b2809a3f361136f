package main

func producersBoard() *board {
	p99 := func(what string) query {
		return query{"histogram_quantile(0.99, sum by (le, broker) (rate(kafka_probe_" + what + "_duration_seconds_bucket[$__rate_interval])))", "broker {{broker}}"}
	}
	b := newBoard("producers", "Producers and monitor", "What the probe goes through (LOOKOUT_PROBE_ENABLED), and the health of the monitor's sources.")
	b.row("Is it well?")
	b.verdict("Brokers failing deliveries", "The probe gave up on its last record there.", "none", 1, "sum(1 - min by (broker) (kafka_probe_delivery_success))")
	b.verdict("Brokers failing commits", "The probe's last commit there failed.", "none", 1, "sum(1 - min by (broker) (kafka_probe_commit_success))")
	b.verdict("Records lost lately", "1 if an acknowledged record never arrived in the last 30 minutes.", "none", 1, "max(kafka_probe_recent_loss)")
	b.verdict("Delivery budget used", "The most that a record needed of its time-out or retries in the last 30 minutes.", "percentunit", 0.6, "max(kafka_probe_recent_budget_used_ratio)")
	b.verdict("Failing sources", "What they could not read is unknown.", "none", 1, "sum(1 - max by (source) (kafka_lookout_poll_success))")
	b.verdict("Age of the metadata", "Since leaders and ISRs were last read.", "s", 60, `time() - max(kafka_lookout_poll_last_success_timestamp_seconds{source="metadata"})`)

	b.row("Probe")
	b.graph("Produce latency", "The 99th percentile, with retries.", "s", p99("produce"))
	b.graph("End-to-end latency", "The 99th percentile, from creating a record to reading it.", "s", p99("end_to_end"))
	b.graph("Commit latency", "The 99th percentile.", "s", p99("commit"))
	b.graph("Last write outage", "From the first record that met trouble to the next acknowledgement.", "s",
		query{"max by (broker) (kafka_probe_last_write_outage_seconds)", "broker {{broker}}"})
	b.graph("Attempts", "Produce requests a second, by broker.", "reqps", query{"sum by (broker) (rate(kafka_probe_attempts_total[$__rate_interval]))", "broker {{broker}}"})
	b.graph("Retries and failures", "By the error behind them.", "short",
		query{"sum by (error) (increase(kafka_probe_retries_total[$__rate_interval]))", "retried: {{error}}"},
		query{"sum by (error) (increase(kafka_probe_failed_deliveries_total[$__rate_interval]))", "failed: {{error}}"})

	b.row("Monitor")
	b.graph("Sources failing", "1 while a source's polls fail.", "none", query{"1 - max by (source) (kafka_lookout_poll_success)", "{{source}}"})
	b.graph("Poll duration", "By source.", "s", query{"max by (source) (kafka_lookout_poll_duration_seconds)", "{{source}}"})
	b.graph("Requests to Kafka", "By API.", "reqps", query{"sum by (api) (rate(kafka_lookout_requests_total[$__rate_interval]))", "{{api}}"})
	b.graph("Memory", "Of each daemon.", "bytes", query{`max by (instance) (process_resident_memory_bytes and on (job, instance) kafka_up)`, "{{instance}}"})
	return b
}
