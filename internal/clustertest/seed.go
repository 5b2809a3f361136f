package clustertest

import (
	"flag"
	"os"
)

// Seed makes rapid's properties repeatable in CI, unless -rapid.seed names another seed. Elsewhere each
// run tries new cases, and a failure prints its seed. Call it from TestMain.
func Seed() {
	if os.Getenv("CI") != "" {
		_ = flag.Set("rapid.seed", "1")
	}
}
