// Package harness runs the daemon, Kafka, Prometheus and Alertmanager for tests.
// Everything listens on the loopback address, and stops when its test ends.
package harness

import (
	"bytes"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// commandLimit is enough to download and build from nothing.
const commandLimit = 5 * time.Minute

const installHint = "`make test` installs the programs that are missing"

// Process is a running program.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs a program until the test ends, and logs the end of its output if the test fails.
// A report of the race detector fails the test.
func Start(t testing.TB, name string, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout = p
	cmd.Stderr = p
	require.NoError(t, cmd.Start(), installHint)
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()

	t.Cleanup(func() {
		p.Kill()
		output := p.Output()
		failOnRace(t, name, output)
		if t.Failed() {
			t.Logf("%s ended with:\n%s", name, output[max(0, len(output)-1500):])
		}
	})
	return p
}

// failOnRace reads the output, because a killed program has no exit code that could tell of a race.
func failOnRace(t testing.TB, name, output string) {
	t.Helper()
	if start := strings.Index(output, "WARNING: DATA RACE"); start >= 0 {
		t.Errorf("%s has a data race:\n%s", name, output[start:])
	}
}

func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output returns all that the program has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, if the program still runs.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill crashes the program.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop asks the program to end, and returns its exit code.
func (p *Process) Stop(t testing.TB) int {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	Until(t, "the program ends", p.Exited)
	return p.cmd.ProcessState.ExitCode()
}

// Result is how a command ended.
type Result struct {
	Code   int
	Stdout string
	Stderr string
}

// Run runs a command to its end. A report of the race detector fails the test.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start(), installHint)

	limit := time.AfterFunc(commandLimit, func() { _ = cmd.Process.Kill() })
	defer limit.Stop()
	_ = cmd.Wait() // The exit code tells of a failure.

	failOnRace(t, cmd.String(), stderr.String())
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// MustRun runs a command that has to succeed, and returns its standard output.
func MustRun(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := Run(t, cmd)
	require.Zero(t, result.Code, "%s\n%s%s", cmd, result.Stdout, result.Stderr)
	return result.Stdout
}
