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
		t.Run(name, func(t *testing.T) {
			committed, err := os.ReadFile(filepath.Join("..", name))
			require.NoError(t, err)
			assert.JSONEq(t, string(text), string(committed), "run `make generate`")

			decoded := decodeStrictly(t, committed)
			checkPanels(t, decoded)
			assert.Equal(t, "stat", decoded.Panels[1].Panel.Type, "the top row says whether all is well")
		})
	}
}

func decodeStrictly(t *testing.T, text []byte) dashboard.Dashboard {
	// On success the SDK's strict decoder returns an empty list of errors, which is not nil, and keeps no panels.
	var strict dashboard.Dashboard
	problems := strict.UnmarshalJSONStrict(text)
	require.Empty(t, problems) //nolint:testifylint // See above.

	var decoded dashboard.Dashboard
	require.NoError(t, json.Unmarshal(text, &decoded))
	require.NoError(t, decoded.Validate())
	return decoded
}

// checkPanels requires each panel to have a description, an ID of its own, and a place within the grid.
func checkPanels(t *testing.T, decoded dashboard.Dashboard) {
	seenIDs := map[uint32]bool{}
	for _, item := range decoded.Panels {
		panel := item.Panel
		if panel == nil {
			continue // It is a row.
		}

		assert.NotEmpty(t, *panel.Description, *panel.Title)
		assert.False(t, seenIDs[*panel.Id], *panel.Title)
		assert.LessOrEqual(t, panel.GridPos.X+panel.GridPos.W, uint32(gridWidth), *panel.Title)
		seenIDs[*panel.Id] = true
	}
}
