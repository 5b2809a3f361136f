// Command reference rewrites the tables in docs that come from the code.
package main

import (
	"fmt"
	"os"
	"regexp"

	"example.com/kafka-lookout/alerts"
)

//go:generate go run .

// generated matches a table in a page. Its groups are the opening comment, the table's name and the closing comment.
var generated = regexp.MustCompile(`(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)`)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	pages, err := render()
	if err != nil {
		return err
	}

	for path, text := range pages {
		err := os.WriteFile(path, []byte(text), 0o644) //nolint:gosec // They are public.
		if err != nil {
			return err
		}
	}
	return nil
}

// render returns each page as it should be, by path.
func render() (map[string]string, error) {
	rules, err := alerts.Parse(alerts.Shipped())
	if err != nil {
		return nil, err
	}
	tables := map[string]string{
		"variables": variableTable(),
		"metrics":   metricTable(),
		"probe":     probeMetricTable(),
		"alerts":    alertTable(rules),
	}

	pages := map[string]string{}
	for _, name := range []string{"configuration", "metrics", "alerts"} {
		path := "../../docs/" + name + ".md"
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		pages[path] = replaceTables(string(text), tables)
	}
	return pages, nil
}

func replaceTables(page string, tables map[string]string) string {
	return generated.ReplaceAllStringFunc(page, func(section string) string {
		match := generated.FindStringSubmatch(section)
		opening := match[1]
		name := match[2]
		closing := match[3]
		return opening + tables[name] + closing
	})
}
