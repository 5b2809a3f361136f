package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDocsAreCurrent(t *testing.T) {
	pages, err := render()
	require.NoError(t, err)

	for path, want := range pages {
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Regexp(t, generated, want)
		assert.Equal(t, want, string(committed), "run `make generate`")
	}
}
