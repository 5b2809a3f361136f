package main

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/probe"
)

func variableTable() string {
	table := header("Variable", "Default", "Meaning")
	for _, variable := range config.Variables() {
		meaning := variable.Meaning
		if variable.Own {
			meaning += " †"
		}
		table += row(code(variable.Name), code(variable.Default), meaning)
	}
	return table
}

func metricTable() string {
	table := header("Metric", "Labels", "Value")
	for _, metric := range collector.Catalog() {
		// Markdown would take the underscores for emphasis.
		help := strings.ReplaceAll(metric.Help, "__consumer_offsets", code("__consumer_offsets"))
		if metric.Has(collector.PerPartition) {
			help += " (P)"
		}
		if metric.Has(collector.Replication) {
			help += " (R)"
		}
		if metric.IsHeld() {
			help += " (H)"
		}
		table += row(code(metric.Name), strings.Join(metric.Labels, ", "), help)
	}
	return table
}

func probeMetricTable() string {
	table := header("Metric", "Labels", "Value")
	for _, metric := range probe.Catalog() {
		table += row(code(metric.Name), strings.Join(metric.Labels, ", "), metric.Help)
	}
	return table
}

var labelReference = regexp.MustCompile(`{{ \$labels\.(\w+) }}`)

func alertTable(rules *alerts.Rules) string {
	table := header("Alert", "Severity", "Class", "Pending for", "Summary")
	for rule := range rules.All {
		if rule.Alert == "" {
			continue
		}
		link := fmt.Sprintf("[%s](../alerts/runbooks/%s.md)", rule.Alert, rule.Alert)
		// A label's name, in italics, stands for its value.
		summary := labelReference.ReplaceAllString(rule.Annotations["summary"], "*$1*")
		table += row(link, rule.Labels["severity"], rule.Labels["class"], rule.For.String(), summary)
	}
	return table
}

func header(cells ...string) string {
	rule := "|" + strings.Repeat("---|", len(cells)) + "\n"
	return row(cells...) + rule
}

func row(cells ...string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
