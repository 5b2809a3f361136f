package harness

import (
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

var paceSetting = regexp.MustCompile(`(?:_interval|group_wait): (\w+)`)

// writeDeployed copies a shipped configuration with other addresses, and so many times quicker. It returns the path.
func writeDeployed(t testing.TB, name string, haste int, addresses *strings.Replacer) string {
	text := addresses.Replace(ReadFile(t, Path("deploy/"+name)))
	text = paceSetting.ReplaceAllStringFunc(text, func(setting string) string {
		key, value, _ := strings.Cut(setting, " ")
		duration, err := model.ParseDuration(value)
		require.NoError(t, err)
		return key + " " + (duration / model.Duration(haste)).String()
	})
	return WriteFile(t, name, text)
}
