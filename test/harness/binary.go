package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Binary is the program under test. Main builds it.
var Binary string

// Main builds the program and runs the tests. Call it from TestMain.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "kafka-lookout")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	Binary = filepath.Join(dir, "kafka-lookout")
	if output, err := buildCommand().CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// buildCommand builds in the root module, so that the program has the dependencies that users get.
// Without version control information, its version is "dev" in every checkout.
func buildCommand() *exec.Cmd {
	race := fmt.Sprint("-race=", RaceDetector)
	cmd := exec.Command("go", "build", "-buildvcs=false", race, "-o", Binary, "./cmd/kafka-lookout")
	cmd.Dir = Path(".")
	return cmd
}

// Command returns the program with these arguments, and only these LOOKOUT_ variables.
func Command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "LOOKOUT_") || strings.HasPrefix(entry, "KAFKA_LOOKOUT_")
	})
	// By default, the race detector delays every exit by a second.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	// No test may write in the home directory.
	cmd.Env = append(cmd.Env, "LOOKOUT_STATE_DIR=none")
	cmd.Env = append(cmd.Env, env...)
	return cmd
}
