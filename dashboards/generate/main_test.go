package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommittedDashboardsAreCurrentAndWellFormed(t *testing.T) {
	plugins.RegisterDefaultPlugins()
	files, err := render()
	require.NoError(t, err)
	for name, text := range files {
		committed, err := os.ReadFile(filepath.Join("..", name))
		require.NoError(t, err)
		assert.JSONEq(t, string(text), string(committed), "run `make generate`")

		var decoded dashboard.Dashboard
		// On success the SDK returns an empty list of errors, which is not nil, and keeps no panels.
		require.Empty(t, new(dashboard.Dashboard).UnmarshalJSONStrict(committed), name) //nolint:testifylint // See above.
		require.NoError(t, json.Unmarshal(committed, &decoded), name)
		require.NoError(t, decoded.Validate(), name)
		ids := map[uint32]bool{}
		for _, item := range decoded.Panels {
			if panel := item.Panel; panel != nil {
				assert.NotEmpty(t, *panel.Description, *panel.Title)
				assert.False(t, ids[*panel.Id], *panel.Title)
				assert.LessOrEqual(t, panel.GridPos.X+panel.GridPos.W, uint32(gridWidth), *panel.Title)
				ids[*panel.Id] = true
			}
		}
		assert.Equal(t, "stat", decoded.Panels[1].Panel.Type, "the top row says whether all is well")
	}
}
