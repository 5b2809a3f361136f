package alerts

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var linkToRunbook = regexp.MustCompile(`\]\((\w+)\.md\)`)

func TestLinksBetweenRunbooksLeadSomewhere(t *testing.T) {
	for _, rule := range mustParse(t, Shipped()).rules {
		runbook, _ := Runbook(rule.Alert)
		for _, link := range linkToRunbook.FindAllStringSubmatch(string(runbook), -1) {
			_, found := Runbook(link[1])
			assert.True(t, found, "%s links to %s", rule.Alert, link[1])
		}
		assert.NotRegexp(t, linkToRunbook, NextStep(rule.Alert), "a terminal shows the first step")
	}
}

func TestNoRunbookChangesMinISRWithoutLookingForOfflinePartitions(t *testing.T) {
	const change = "--add-config min.insync.replicas"
	guardedChange := regexp.MustCompile(
		`--unavailable-partitions > offline.txt &&\s+! grep Partition offline.txt &&\s+kafka-configs.sh .*` + change,
	)
	for _, rule := range mustParse(t, Shipped()).rules {
		runbook, _ := Runbook(rule.Alert)
		assert.Len(t, guardedChange.FindAll(runbook, -1), strings.Count(string(runbook), change), rule.Alert)
	}
}
