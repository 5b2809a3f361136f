package test

import (
	"go/version"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"example.com/kafka-lookout/test/harness"
)

func readGoMod(t *testing.T, dir string) *modfile.File {
	path := harness.Path(dir + "/go.mod")
	file, err := modfile.Parse(path, []byte(harness.ReadFile(t, path)), nil)
	require.NoError(t, err)
	return file
}

func TestUsersInstallNoLibraryOfTheTestsOrTheGenerator(t *testing.T) {
	unwanted := []string{
		"example.com/kafka-lookout/",
		"github.com/chromedp/",
		"github.com/grafana/grafana-foundation-sdk",
		"github.com/rogpeppe/go-internal",
		"github.com/twmb/franz-go/pkg/kadm",
		"k8s.io/",
	}

	root := readGoMod(t, ".")
	for _, requirement := range root.Require {
		for _, name := range unwanted {
			assert.NotContains(t, requirement.Mod.Path, name)
		}
	}
	assert.Empty(t, root.Replace, "`go install` refuses a module with replacements")
}

// A patch release makes everyone with an older one download a toolchain.
func TestNoModuleAsksForAPatchRelease(t *testing.T) {
	for _, dir := range []string{".", "test", "dashboards/generate", "tools"} {
		file := readGoMod(t, dir)
		assert.Nil(t, file.Toolchain, dir)

		asked := "go" + file.Go.Version
		assert.Equal(t, version.Lang(asked)+".0", asked, dir)
	}
}
