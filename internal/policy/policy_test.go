package policy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

const example = `defaults: {max_lag: 20m}
groups:
  - {match: payments-ledger, max_lag: 60s, page: true}
  - {match: payments-.*, owner: payments}
  - {match: nightly-.*, max_lag: 26h}
  - {match: sandbox-keep, ignore: false}
  - {match: sandbox-.*, ignore: true}
topics:
  - {match: payments\..*, owner: payments, max_silence: 2d}
  - {match: dev-.*, expendable: true}
`

func mustParse(t testing.TB, content string) *Policy {
	t.Helper()
	policy, err := Parse([]byte(content))
	require.NoError(t, err)
	return policy
}

func assertIsTheExample(t *testing.T, p *Policy) {
	t.Helper()
	assert.Equal(t, 20*time.Minute, p.DefaultMaxLag())
	assert.Equal(t, Terms{Owner: "payments", MaxLag: time.Minute, Page: true}, p.Group("payments-ledger"))
	assert.Equal(t, Terms{Owner: "payments"}, p.Group("payments-ledger-2"))
	assert.Equal(t, Terms{MaxLag: 26 * time.Hour}, p.Group("nightly-report"))
	assert.Equal(t, Terms{Ignore: true}, p.Group("sandbox-1"))
	assert.Zero(t, p.Group("sandbox-keep"))
	assert.Zero(t, p.Group("old-payments-ledger"))
	assert.Equal(t, Terms{Owner: "payments", MaxSilence: 48 * time.Hour}, p.Topic("payments.in"))
	assert.Equal(t, Terms{Expendable: true}, p.Topic("dev-1"))
	assert.Empty(t, p.Unused())
}

func TestEachFieldComesFromTheFirstEntryThatMatchesAndSetsIt(t *testing.T) {
	assertIsTheExample(t, mustParse(t, example))
}

func TestOtherSpellingsGiveTheSamePolicy(t *testing.T) {
	spellings := map[string]*strings.Replacer{
		"CRLF":        strings.NewReplacer("\n", "\r\n"),
		"blank lines": strings.NewReplacer("\n", "  \n\n"),
		"capitals":    strings.NewReplacer("groups", "Groups", "max_lag", "MAX_LAG", "26h", "26H", "true", "TRUE"),
		"yes and no":  strings.NewReplacer("true", "yes", "false", "'off'"),
		"markers":     strings.NewReplacer("defaults", "---\ndefaults", "expendable: true}", "expendable: true}\n---"),
		"anchors": strings.NewReplacer(
			"{match: payments-.*, owner: payments}", "{match: payments-.*, <<: &team {owner: payments}}",
			"owner: payments, max_silence", "<<: [*team], max_silence",
		),
	}
	for name, spelling := range spellings {
		t.Run(name, func(t *testing.T) { assertIsTheExample(t, mustParse(t, spelling.Replace(example))) })
	}
}

func TestANameIsTakenAsItIsTyped(t *testing.T) {
	p := mustParse(t, "groups: [{match: 007, owner: 1.10}, {match: no, owner: off}]")
	assert.Equal(t, "1.10", p.Group("007").Owner)
	assert.Equal(t, "off", p.Group("no").Owner)
}

func TestNoPolicySaysNothing(t *testing.T) {
	for _, p := range []*Policy{nil, mustParse(t, "{}"), mustParse(t, "groups:\ndefaults:")} {
		assert.Zero(t, p.Group("g"))
		assert.Zero(t, p.Topic("t"))
		assert.Equal(t, DefaultMaxLag, p.DefaultMaxLag())
		assert.False(t, p.SetsDefaultMaxLag())
	}
}

func TestAnInternalTopicTakesOnlyAnOwner(t *testing.T) {
	p := mustParse(t, "defaults: {max_silence: 1h}\ntopics: [{match: .*, owner: o, expendable: true, ignore: true}]")
	for _, name := range cluster.InternalTopics() {
		assert.Equal(t, Terms{Owner: "o"}, p.Topic(name))
	}
	assert.Equal(t, Terms{Owner: "o", MaxSilence: time.Hour, Ignore: true, Expendable: true}, p.Topic("t"))
}

func TestAnEntryCanExemptATopicFromTheDefaultSilence(t *testing.T) {
	p := mustParse(t, "defaults: {max_silence: 1h}\ntopics: [{match: quiet, max_silence: never}]")
	assert.Zero(t, p.Topic("quiet").MaxSilence)
	assert.Equal(t, time.Hour, p.Topic("busy").MaxSilence)
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	messageFor := map[string]string{
		"---":                                                       "it is empty",
		"grops: []":                                                 `line 2: unknown key "grops" in the file; the nearest is groups, of defaults, groups, topics`,
		"groups: [{match: a, maxlag: 1m}]":                          `line 2: unknown key "maxlag" in groups; the nearest is max_lag`,
		"groups: [{match: a, max_lag:1m}]":                          `the nearest is max_lag`,
		"groups: [{match: a, expendable: true}]":                    "line 2: expendable belongs in an entry of topics",
		"defaults: {owner: a}":                                      "line 2: owner belongs in an entry of groups",
		"groups:\n- match: a\n  max_lag: 60":                        `line 4: max_lag: "60" is not a duration`,
		"groups: [{match: a, max_lag: 0s}]":                         "of at least 1s",
		"groups: [{match: a, page: maybe}]":                         "line 2: page: it must be true or false",
		"groups: [{match: a, page: ''}]":                            "line 2: page: it must be true or false",
		"groups:\n- match: a\n  owner:":                             "line 4: owner: it has no value",
		"groups: [{match: a, owner: \"a\\e[1m\"}]":                  "printable name",
		"groups: [{match: [a, b], page: true}]":                     "it must be one value",
		"groups: [{match: 'a)|(b', page: true}]":                    "line 2: match: error parsing regexp",
		"groups: [{match: '*-dev', page: true}]":                    "give a regular expression",
		"groups: [{match: '', page: true}]":                         "it is empty",
		"groups:\n- owner: a":                                       "line 3: this entry has no match",
		"groups:\n-":                                                "line 3: this entry has no match",
		"groups: [a]":                                               "line 2: expected keys with values, such as match",
		"groups: {match: a}":                                        "line 2: groups must be a list",
		"groups: []\nGroups: []":                                    "line 3: groups is given twice",
		"groups: []\n---\ntopics: []":                               "line 3: a second document",
		"groups:\n\t- match: a":                                     "line 3",
		"topics: [{match: __consumer_offsets|a, expendable: true}]": "line 2: __consumer_offsets cannot be expendable",
		"topics: [{match: __transaction_state, ignore: true}]":      "__transaction_state cannot be ignored",
	}
	for content, message := range messageFor {
		_, err := Parse([]byte("# first\n" + content))
		assert.ErrorContains(t, err, message, content)
	}
}

func TestAFileOverALimitIsRefused(t *testing.T) {
	messageFor := map[string]string{
		"groups:\n" + strings.Repeat("- {match: a}\n", mostEntries+1):                    "over 10000 entries",
		"groups:\n- match: " + strings.Repeat("a", longestPattern+1):                     "longer than 4096",
		"groups:\n" + strings.Repeat("- match: "+strings.Repeat("a{1000}", 300)+"\n", 4): "too large",
		"groups: &loop [*loop]": "levels",
	}
	for content, message := range messageFor {
		_, err := Parse([]byte(content))
		assert.ErrorContains(t, err, message)
	}
}

func TestAnEntryThatCanNeverTakeEffectIsFound(t *testing.T) {
	reasonFor := map[string]string{
		"groups: [{match: a}]":                       "sets nothing",
		"topics: [{match: dev-*, ignore: yes}]":      "has a star that repeats only one character: write dev-.*",
		"topics: [{match: dev*, ignore: yes}]":       "has a star that repeats only one character: write dev.*",
		"topics: [{match: a-*-eu|b_*, ignore: yes}]": "has a star that repeats only one character: write a-.*-eu|b_.*",

		"groups: [{match: a.*, owner: x}, {match: a-1, owner: y, page: yes}]": "never sets owner, as the earlier a.* does so first",
		"groups: [{match: a.*, page: no}, {match: ab.+, page: yes}]":          "never sets page, as the earlier a.* does so first",
		"groups: [{match: .*b, owner: x}, {match: ab|cb, owner: y}]":          "never sets owner, as the earlier .*b does so first",
		"groups: [{match: a.+, owner: x}, {match: a.+, owner: y}]":            "never sets owner, as the earlier a.+ does so first",
		"groups: [{match: a-1, max_lag: 1m}, {match: a.*, ignore: yes}]":      "asks for alerts, which ignore drops",

		"topics: [{match: __consumer_offsets, max_silence: 1m}]":          "is an internal topic, which takes only an owner",
		"topics: [{match: a.*, expendable: yes}, {match: a1, page: yes}]": "asks to page, which an expendable topic never does",
		"topics: [{match: a, page: yes}]":                                 "asks to page, which needs a max_silence",
		"topics: [{match: a, page: yes, expendable: yes}]":                "asks to page, which an expendable topic never does",
	}
	for content, reason := range reasonFor {
		unused := mustParse(t, content).Unused()
		require.Len(t, unused, 1, content)
		assert.Equal(t, reason, unused[0].Reason)
	}

	for _, content := range []string{
		"groups: [{match: a.*, owner: x}, {match: a-1|b, owner: y}]",
		"groups: [{match: a-1, owner: x}, {match: a.*, owner: y}, {match: .*, owner: z}]",
		"groups: [{match: a-1, max_lag: 1m, ignore: no}, {match: a.*, ignore: yes}]",
		`groups: [{match: 'worker-\d*', owner: x}, {match: 'a\w*', owner: y}, {match: 'b\*', owner: y}]`,
	} {
		assert.Empty(t, mustParse(t, content).Unused(), content)
	}
}

func TestOnlyAnEntryThatSpellsOutItsNamesNamesThem(t *testing.T) {
	p := mustParse(t, `topics:
- {match: a.b, owner: x}
- {match: '^c\.d$', owner: x}
- {match: e.*, owner: x}
- {match: f|g, owner: x}
- {match: 'h[12]', owner: x}
- {match: __transaction_state, owner: x}`)
	var want []Named
	for _, name := range []string{"a.b", "c.d", "f", "g"} {
		want = append(want, Named{Name: name, Terms: Terms{Owner: "x"}})
	}
	assert.Equal(t, want, p.NamedTopics())
}

func TestOneRunCanMakeMoreTopicsExpendable(t *testing.T) {
	base := mustParse(t, "topics: [{match: t.*, owner: x, expendable: false}]")
	p, err := base.WithExpendable("t1|__.*")
	require.NoError(t, err)
	assert.Equal(t, Terms{Owner: "x", Expendable: true}, p.Topic("t1"))
	assert.False(t, p.Topic(cluster.OffsetsTopic).Expendable)
	assert.False(t, base.Topic("t1").Expendable)

	for _, pattern := range []string{cluster.OffsetsTopic, "dev-*", "(", ""} {
		_, err := base.WithExpendable(pattern)
		assert.Error(t, err, pattern)
	}
}

// BenchmarkGroups is what a reload costs: 65,000 new names against 1,000 entries.
func BenchmarkGroups(b *testing.B) {
	for _, layout := range []string{"team-%d-.*", ".*-team-%d", "(team|squad)-%d-[a-z]+"} {
		content := "groups:\n"
		for i := range 1000 {
			content += fmt.Sprintf("- {match: '"+layout+"', owner: o%d}\n", i, i)
		}
		p := mustParse(b, content)
		b.Run(layout, func(b *testing.B) {
			for b.Loop() {
				for i := range 65_000 {
					p.Group(fmt.Sprintf("team-%d-reader-team-%d", i, i))
				}
			}
		})
	}
}
