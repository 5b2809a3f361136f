package positions

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	now := time.Date(2026, 11, 2, 12, 0, 0, 0, berlin)

	for given, wanted := range map[string]string{
		"2026-11-01T08:30:15Z":      "2026-11-01T08:30:15Z",
		"2026-11-01 08:30:15-05:00": "2026-11-01T13:30:15Z",
		"2026-11-01T08:30Z":         "2026-11-01T08:30:00Z",
		"2026-11-01 08:30":          "2026-11-01T07:30:00Z",
		"2026-11-01":                "2026-10-31T23:00:00Z",
		"2026-10-25 02:30":          "2026-10-25T00:30:00Z", // The clocks show it twice.
		"1d90m":                     "2026-11-01T09:30:00Z",
		"2h ago":                    "2026-11-02T09:00:00Z",
	} {
		query, err := NewQuery(nil, false, given, now)
		require.NoError(t, err, given)
		assert.Equal(t, wanted, Clock(query.At.UTC()), given)
	}

	for given, message := range map[string]string{
		"yesterday":         "is not a time",
		"-2h":               "is not a time",
		"2026-02-30":        "is not a time",
		"0001-01-01T00:00Z": "before 1970",
		"2026-11-02 12:01":  "in the future: it is 2026-11-02T12:01:00+01:00",
	} {
		_, err := NewQuery(nil, false, given, now)
		assert.ErrorContains(t, err, message, given)
	}
}

func TestAQuerySurvivesItsURL(t *testing.T) {
	now := time.Unix(1_800_000_000, 0).UTC()
	for _, query := range []Query{
		{Groups: []string{"a&b=c, d", "e"}, At: now.Add(-1500 * time.Millisecond), Now: now},
		{Lost: true, Now: now},
	} {
		parsed, err := ParseQuery(query.Values(), now)
		require.NoError(t, err)
		assert.Equal(t, query, parsed)
	}
}
