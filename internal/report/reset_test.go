package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/report"
)

func TestAResetSaysHowOldEachPositionIsAndWhatIsLeftOut(t *testing.T) {
	now := time.Date(2026, 3, 1, 15, 0, 0, 0, time.FixedZone("", 3600))
	loss := &positions.Loss{Cause: history.PartitionEmptied, SeenAt: now.Add(-time.Minute)}
	inOrders := func(commits ...positions.Commit) []positions.Position {
		return []positions.Position{{Topic: "orders", ReadAt: now.Add(-90 * time.Minute).UTC(), Commits: commits}}
	}
	answer := &positions.Answer{
		ClusterID: "abc",
		Lost:      true,
		CheckedAt: now.Add(-5 * time.Second),
		Problems:  []string{"at-1: damaged"},
		Groups: []positions.Group{
			{Name: "größe's", Loss: loss, Positions: inOrders(
				positions.Commit{Partition: 0, Offset: 7},
				positions.Commit{Partition: 1, Offset: 8, Flag: positions.BeforeStart},
			)},
			{Name: "x\x1b[2J", Positions: inOrders(positions.Commit{Offset: 9, Flag: positions.UnusableName})},
		},
	}

	var printed strings.Builder
	terminal := report.NewTerminal(&printed)
	report.NewReset(answer, plan.Tools{Bootstrap: "k:9092"}, now).Print(terminal)
	require.NoError(t, terminal.Flush())
	for _, text := range []string{
		"1 group in cluster abc, from before the loss. The oldest was read 1h30m ago.",
		`"größe's" on orders: 2 partitions, read at 2026-03-01T13:30:00+01:00 (1h30m ago); its offsets partition was`,
		`"größe's" on orders-1 at 8: the log now starts later`,
		`"x\x1b[2J" on orders-0 at 9: the group's name is empty or not printable`,
		"  at-1: damaged\n",
		`LC_ALL=C.UTF-8 kafka-consumer-groups.sh --bootstrap-server k:9092 --describe --group 'größe'"'"'s'` + "\n",
	} {
		assert.Contains(t, printed.String(), text)
	}
}

func TestManyGroupsAreEachNamedOnceInCommandsThatAShellTakes(t *testing.T) {
	var groups []string
	for i := range 5000 {
		groups = append(groups, fmt.Sprint("service-", i))
	}

	var named []string
	for _, command := range (plan.Tools{}).ResetSteps(groups, false)[2].Commands {
		assert.Less(t, len(command), 32_000)
		named = append(named, strings.Split(command, " --group ")[1:]...)
	}
	assert.Equal(t, groups, named)
}
