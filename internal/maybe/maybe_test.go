package maybe

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnknownIsNeverZero(t *testing.T) {
	var unknown Of[int]
	assert.Equal(t, unknown, If(false, 7))
	assert.Equal(t, 7, unknown.Or(7))
	assert.Zero(t, Known(0).Or(7))
	assert.False(t, Is(unknown, 0))
	assert.True(t, Is(Known(0), 0))

	encoded, err := json.Marshal([]Of[int]{unknown, Known(0)})
	require.NoError(t, err)
	assert.JSONEq(t, `[null, 0]`, string(encoded))
}

func TestWhatIsMadeOfUnknownIsUnknown(t *testing.T) {
	var unknown Of[int]
	assert.Equal(t, Known(3), Sum(Known(1), Known(2)))
	assert.Equal(t, unknown, Sum(Known(1), unknown))
	assert.Equal(t, unknown, Sum(unknown, Known(2)))
	assert.Equal(t, Known("1"), Map(Known(1), strconv.Itoa))
	assert.False(t, Map(unknown, strconv.Itoa).Known)
}
