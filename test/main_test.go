// Package test runs the built program end to end. Tests named TestReal need the
// e2e tag and the programs that `make test` installs; the rest need only Go.
package test

import (
	"os"
	"testing"

	"example.com/kafka-lookout/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
