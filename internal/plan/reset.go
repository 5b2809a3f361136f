package plan

import (
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// groupFlagsLimit keeps a command well within what a shell passes on, in bytes.
const groupFlagsLimit = 30_000

// ResetSteps returns how to give these groups the positions that are saved as offsets.csv.
func (t Tools) ResetSteps(groups []string, afterLoss bool) []Step {
	if len(groups) == 0 {
		return []Step{}
	}
	steps := []Step{
		{
			Text:     "Stop these groups' consumers. Go on once each group is Empty, or is not listed.",
			Commands: []string{t.consumerGroups() + " --list --state"},
		},
		{
			Text:     "See what would change. Each group is named, as --all-groups misses those that are lost.",
			Commands: t.forGroups(groups, "--reset-offsets --from-file offsets.csv --dry-run"),
		},
		{
			Text:     "Set the positions.",
			Commands: t.forGroups(groups, "--reset-offsets --from-file offsets.csv --execute"),
		},
		{
			Text:     "Check that each CURRENT-OFFSET is the one in the file, as the tool may pass over a group.",
			Commands: t.forGroups(groups, "--describe"),
		},
	}
	if afterLoss {
		const wait = "Wait until `offsets --lost` no longer lists these groups, for every daemon that runs. " +
			"That takes up to half a minute. One that has not seen them back goes on alerting."
		steps = append(steps, Step{Text: wait, Commands: []string{}})
	}
	const start = "Start the consumers. They read again all that came after these positions."
	return append(steps, Step{Text: start, Commands: []string{}})
}

func (t Tools) consumerGroups() string {
	return "kafka-consumer-groups.sh " + t.connection("--command-config")
}

// forGroups returns as many commands as it takes to name every group.
func (t Tools) forGroups(groups []string, action string) []string {
	var commands []string
	var flags strings.Builder
	for i, group := range groups {
		flags.WriteString(" --group " + shellescape.Quote(group))
		if flags.Len() >= groupFlagsLimit || i == len(groups)-1 {
			commands = append(commands, withLocale(t.consumerGroups()+" "+action+flags.String()))
			flags.Reset()
		}
	}
	return commands
}

// withLocale is needed because Java decodes its arguments by the locale, which in a container is often ASCII.
func withLocale(command string) string {
	if strings.ContainsFunc(command, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "LC_ALL=C.UTF-8 " + command
	}
	return command
}
