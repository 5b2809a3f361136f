// Command reference rewrites the tables in docs that come from the code.
package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/probe"
)

//go:generate go run .

var generated = regexp.MustCompile(`(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)`)

func main() {
	pages, err := render()
	for path, text := range pages {
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644) //nolint:gosec // They are public.
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// render returns each page as it should be, by path.
func render() (map[string]string, error) {
	rules, err := alerts.Parse(alerts.Shipped())
	if err != nil {
		return nil, err
	}
	tables := map[string]string{"variables": variables(), "metrics": metrics(), "probe": probeMetrics(), "alerts": alertTable(rules)}
	pages := map[string]string{}
	for _, name := range []string{"configuration", "metrics", "alerts"} {
		path := "../../docs/" + name + ".md"
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		pages[path] = generated.ReplaceAllStringFunc(string(text), func(section string) string {
			parts := generated.FindStringSubmatch(section)
			return parts[1] + tables[parts[2]] + parts[3]
		})
	}
	return pages, nil
}

func header(cells ...string) string {
	return row(cells...) + "|" + strings.Repeat("---|", len(cells)) + "\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func variables() string {
	table := header("Variable", "Default", "Meaning")
	for _, v := range config.Variables() {
		if v.Own {
			v.Meaning += " †"
		}
		table += row(code(v.Name), code(v.Default), v.Meaning)
	}
	return table
}

func metrics() string {
	table := header("Metric", "Labels", "Value")
	for _, m := range collector.Catalog() {
		if m.Has(collector.PerPartition) {
			m.Help += " (P)"
		}
		if m.Has(collector.Replication) {
			m.Help += " (R)"
		}
		table += row(code(m.Name), strings.Join(m.Labels, ", "), strings.ReplaceAll(m.Help, "__consumer_offsets", code("__consumer_offsets")))
	}
	return table
}

func probeMetrics() string {
	table := header("Metric", "Labels", "Value")
	for _, m := range probe.Catalog() {
		table += row(code(m.Name), strings.Join(m.Labels, ", "), m.Help)
	}
	return table
}

func alertTable(rules *alerts.Rules) string {
	table := header("Alert", "Severity", "Class", "Waits", "Summary")
	label := regexp.MustCompile(`{{ \$labels\.(\w+) }}`)
	for rule := range rules.All {
		table += row(fmt.Sprintf("[%s](../alerts/runbooks/%[1]s.md)", rule.Alert), rule.Labels["severity"], rule.Labels["class"], rule.For.String(),
			label.ReplaceAllString(rule.Annotations["summary"], "*$1*"))
	}
	return table
}
