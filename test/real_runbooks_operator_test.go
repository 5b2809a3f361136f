//go:build e2e

package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

var (
	// A command starts an indented line, and goes on over the lines that are indented further.
	blockStart    = regexp.MustCompile(`^( {4,})\S`)
	inlineCommand = regexp.MustCompile("`(kafka-lookout [^`]+|kafka-[^`]+ --bootstrap-server [^`]+)`")
	placeholder   = regexp.MustCompile(`\b[A-Z][A-Z_]*\b`)
	awkKeywords   = []string{"BEGIN", "END", "F"}
)

// commandsIn returns the commands of an alert's runbook, in its order.
func commandsIn(alert string) []string {
	runbook, _ := alerts.Runbook(alert)

	var commands []string
	continuation := ""
	for line := range strings.Lines(string(runbook)) {
		if continuation != "" && strings.HasPrefix(line, continuation) {
			commands[len(commands)-1] += line
			continue
		}
		continuation = ""
		if start := blockStart.FindStringSubmatch(line); start != nil {
			continuation = start[1] + " "
			commands = append(commands, line)
			continue
		}
		for _, inline := range inlineCommand.FindAllStringSubmatch(line, -1) {
			commands = append(commands, inline[1])
		}
	}
	return commands
}

// values are what an operator puts in place of a runbook's placeholders.
type values map[string]string

// operators share a cluster, the daemon that watches it, and a record of the commands that they have run.
type operators struct {
	*harness.Kafka
	daemon *harness.Daemon
	// env is the environment of their shells.
	env []string

	mu  sync.Mutex
	ran map[string]bool
}

func newOperators(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) *operators {
	path := strings.Join([]string{k.Release.Scripts(t), filepath.Dir(harness.Binary), os.Getenv("PATH")}, ":")
	env := []string{"PATH=" + path, "LOOKOUT_BROKERS=" + k.Address(1), "KAFKA_OPTS=" + shareClasses(t, k)}
	return &operators{Kafka: k, daemon: daemon, env: env, ran: map[string]bool{}}
}

// shareClasses archives the classes that a tool loads, and returns the flags with which the tools start from them.
func shareClasses(t *testing.T, k *harness.Kafka) string {
	// The JVM would log to standard output, which the runbooks parse.
	const quiet = "-Xlog:disable"
	archive := filepath.Join(t.TempDir(), "tools.jsa")
	tool := k.Tool("TopicCommand", "--describe")
	tool.Args = slices.Insert(tool.Args, 1, quiet, "-XX:ArchiveClassesAtExit="+archive)
	harness.MustRun(t, tool)
	return quiet + " -XX:SharedArchiveFile=" + archive
}

// operator follows one runbook, in a shell with a directory of its own.
type operator struct {
	shared *operators
	daemon *harness.Daemon
	t      *testing.T
	alert  string
	values values
	dir    string
}

func (o *operators) follow(t *testing.T, alert string, filled values) operator {
	return operator{shared: o, daemon: o.daemon, t: t, alert: alert, values: filled, dir: t.TempDir()}
}

// command returns the runbook's first command that has a text, with its placeholders filled in.
func (o operator) command(text string) string {
	o.t.Helper()
	commands := commandsIn(o.alert)
	i := slices.IndexFunc(commands, func(command string) bool { return strings.Contains(command, text) })
	require.GreaterOrEqual(o.t, i, 0, "%s has no command with %q", o.alert, text)

	o.shared.mu.Lock()
	defer o.shared.mu.Unlock()
	o.shared.ran[strings.TrimSpace(commands[i])] = true

	return placeholder.ReplaceAllStringFunc(commands[i], func(name string) string {
		if slices.Contains(awkKeywords, name) {
			return name
		}
		if name == "BROKER" {
			return o.shared.Address(1)
		}
		require.Contains(o.t, o.values, name, commands[i])
		return o.values[name]
	})
}

func (o operator) shell(command string) harness.Result {
	o.t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = o.dir
	cmd.Env = harness.Command(o.shared.env).Env
	return harness.Run(o.t, cmd)
}

// mustRun repeats a --verify until it has cleared the throttles, as it does once the moves are complete.
func (o operator) mustRun(command string) string {
	o.t.Helper()
	var result harness.Result
	harness.Retry(o.t, func() error {
		result = o.shell(command)
		if strings.Contains(command, "--verify") && !strings.Contains(result.Stdout, "Clearing") {
			return fmt.Errorf("%s\n%s%s", command, result.Stdout, result.Stderr)
		}
		return nil
	})
	require.Zero(o.t, result.Code, "%s\n%s%s", command, result.Stdout, result.Stderr)
	return result.Stdout
}

// run runs the commands that have these texts, and returns what the last one printed.
func (o operator) run(texts ...string) string {
	o.t.Helper()
	output := ""
	for _, text := range texts {
		output = o.mustRun(o.command(text))
	}
	return output
}

// repeat is for a command that the runbook says may fail at first.
func (o operator) repeat(text string) {
	o.t.Helper()
	harness.Retry(o.t, func() error {
		if result := o.shell(o.command(text)); result.Code != 0 {
			return fmt.Errorf("%s%s", result.Stdout, result.Stderr)
		}
		return nil
	})
}

// plan runs the runbook's `kafka-lookout plan`, saves the plan, and returns the commands that apply it.
func (o operator) plan() []string {
	o.t.Helper()
	command, _, _ := strings.Cut(o.command("kafka-lookout plan"), " > plan.json")
	result := o.shell(command + " > plan.json")
	require.Zero(o.t, result.Code, result.Stderr)

	steps, _, _ := strings.Cut(result.Stderr, "To roll back")
	var commands []string
	for _, match := range printedCommand.FindAllStringSubmatch(steps, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

func (o operator) applyPlan() {
	o.t.Helper()
	commands := o.plan()
	require.NotEmpty(o.t, commands)
	for _, command := range commands {
		o.mustRun(command)
	}
}

func (o operator) save(name, text string) {
	require.NoError(o.t, os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600))
}

// fires reports whether the runbook's alert fires, for the topic if the operator has one.
func (o operator) fires() bool {
	for _, finding := range o.daemon.Findings(o.t) {
		for _, hit := range finding.Hits {
			topic := hit.Labels["topic"]
			isOurs := topic == "" || o.values["TOPIC"] == "" || topic == o.values["TOPIC"]
			if finding.Alert == o.alert && isOurs {
				return true
			}
		}
	}
	return false
}

func (o operator) awaitFiring() {
	o.t.Helper()
	harness.Until(o.t, fmt.Sprint(o.alert, " fires for ", o.values), o.fires)
}

func (o operator) awaitEnded() {
	o.t.Helper()
	harness.Until(o.t, fmt.Sprint(o.alert, " ends for ", o.values), func() bool { return !o.fires() })
}

// assertAllRan keeps a command from being added to these runbooks untried.
func (o *operators) assertAllRan(t *testing.T, runbooks ...string) {
	for _, alert := range runbooks {
		for _, command := range commandsIn(alert) {
			assert.True(t, o.ran[strings.TrimSpace(command)], "no case runs this command of %s:\n%s", alert, command)
		}
	}
}
