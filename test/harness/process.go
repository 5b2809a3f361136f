// Package harness runs the daemon, Kafka, Prometheus and Alertmanager for tests.
// Everything listens on the loopback address, and stops when its test ends.
package harness

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is generous, as nothing waits for it to pass.
const Patience = 100 * time.Second

// Enough to download and build from nothing.
const commandLimit = 5 * time.Minute

// Process is a running program.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs a program until the test ends, and logs the end of its output if the test fails.
func Start(t testing.TB, name string, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	require.NoError(t, cmd.Start(), "`make test` installs the programs that are missing")
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() {
			t.Logf("%s ended with:\n%s", name, output[max(0, len(output)-1500):])
		}
	})
	return p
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

// Retry calls attempt until it succeeds, and fails the test with its last error.
func Retry(t testing.TB, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := attempt()
		if err == nil {
			return
		}
		require.False(t, time.Now().After(deadline), "gave up waiting: %v", err)
		time.Sleep(pause)
	}
}

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Retry(t, func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("not yet: %s", what)
	})
}

var portsTaken, firstPort = atomic.Int32{}, rand.IntN(10000)

// FreeAddress returns an address below the ephemeral ports, where no outgoing
// connection can take it while its server restarts.
func FreeAddress() string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+(firstPort+int(portsTaken.Add(1)))%10000)
		if listener, err := net.Listen("tcp", address); err == nil {
			_ = listener.Close()
			return address
		}
	}
}

// Path returns the absolute path of a file in the repository.
func Path(relative string) string {
	return filepath.Join(repository(), relative)
}

var repository = sync.OnceValue(func() string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(string(goMod))
})

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// WriteFile writes a file into a new temporary directory, and returns its path.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Start(), "`make test` installs the programs that are missing")
	defer time.AfterFunc(commandLimit, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // The exit code says it.
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// MustRun runs a command that has to succeed, and returns its standard output.
func MustRun(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := Run(t, cmd)
	require.Zero(t, result.Code, "%s\n%s%s", cmd, result.Stdout, result.Stderr)
	return result.Stdout
}
