package config

import (
	"strings"
	"testing"

	"github.com/kelseyhightower/envconfig"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// example returns a valid value for a variable, which is not its default.
func example(name string) string {
	bySuffix := map[string]string{
		"_BROKERS":         "a:1",
		"_ADDRESS":         "a:1",
		"_INTERVAL":        "7s",
		"_METRICS":         "false",
		"_CHECKS":          "false",
		"_HEADERS":         "false",
		"_ENABLED":         "true",
		"_VERIFY_HOSTNAME": "true",
		"_LABELS":          "a=b",
		"_EXTENSIONS":      "a=b",
		"_URL":             "http://a",
		"_URLS":            "http://a",
		"_VERSION":         "3.9",
		"_LOG_LEVEL":       "debug",
		"_LOG_FORMAT":      "json",
	}
	for suffix, value := range bySuffix {
		if strings.HasSuffix(name, suffix) {
			return value
		}
	}
	return "text"
}

func mustLoad(t *testing.T, env ...string) Config {
	t.Helper()
	config, err := load(t, env...)
	require.NoError(t, err)
	return config
}

func forEachVariable(t *testing.T, test func(t *testing.T, name string)) {
	for _, variable := range Variables() {
		t.Run(variable.Name, func(t *testing.T) { test(t, variable.Name) })
	}
}

func TestHelpListsExactlyWhatIsParsed(t *testing.T) {
	const onlyNames = "{{range .}}{{usage_key .}} {{end}}"
	var parsed strings.Builder
	require.NoError(t, envconfig.Usagef(prefix, &Cluster{}, &parsed, onlyNames))
	require.NoError(t, envconfig.Usagef(prefix, &Process{}, &parsed, onlyNames))

	var listed []string
	for _, variable := range Variables() {
		listed = append(listed, variable.Name)
		assert.NotEmpty(t, variable.Meaning, variable.Name)
	}
	assert.Equal(t, strings.Fields(parsed.String()), listed)
}

func TestTheDefaultsInHelpAreTheRealOnes(t *testing.T) {
	for _, variable := range Variables() {
		t.Setenv(variable.Name, variable.Default)
	}
	assert.Equal(t, Defaults(), mustLoad(t))
}

func TestABlankVariableKeepsTheValueBeneathIt(t *testing.T) {
	forEachVariable(t, func(t *testing.T, name string) {
		beneath := mustLoad(t, name+"="+example(name))
		require.NotEqual(t, Defaults(), beneath, "the example must change something")

		blanks := []string{"", "\r"}
		if !strings.HasSuffix(name, "_PASSWORD") {
			blanks = append(blanks, " \t\r\n")
		}
		for _, blank := range blanks {
			t.Setenv(name, blank)
			config, err := Load(beneath)
			require.NoError(t, err)
			assert.Equal(t, beneath, config, "with %q", blank)
		}
	})
}

func TestAClustersBlankVariableInheritsTheSharedOne(t *testing.T) {
	config := mustLoad(t,
		"LOOKOUT_CLUSTERS=prod",
		"LOOKOUT_OFFSETS_INTERVAL=30s",
		"LOOKOUT_PROD_OFFSETS_INTERVAL= ",
		"LOOKOUT_TLS_CA_PASSWORD=shared",
		"LOOKOUT_PROD_TLS_CA_PASSWORD=\r",
		// These would be refused if they were set, because they are never shared.
		"LOOKOUT_BROKERS= ",
		"LOOKOUT_SASL_PASSWORD=\r",
	)

	prod := config.Clusters[0]
	assert.Equal(t, "30s", prod.OffsetsInterval.String())
	assert.Equal(t, Password("shared"), prod.TLS.CaPassword)
}

func TestOnlyAPasswordKeepsItsSpaces(t *testing.T) {
	forEachVariable(t, func(t *testing.T, name string) {
		value := example(name)
		plain := mustLoad(t, name+"="+value)
		assert.Equal(t, plain, mustLoad(t, name+"="+value+"\r"))

		spaced := mustLoad(t, name+"= "+value+" ")
		if strings.HasSuffix(name, "_PASSWORD") {
			assert.NotEqual(t, plain, spaced)
		} else {
			assert.Equal(t, plain, spaced)
		}
	})
}

func TestANameWithoutThePrefixIsNotRead(t *testing.T) {
	// For LOOKOUT_SASL_USERNAME, set both SASL_USERNAME and USERNAME.
	for _, variable := range Variables() {
		words := strings.Split(variable.Name, "_")
		for i := 1; i < len(words); i++ {
			t.Setenv(strings.Join(words[i:], "_"), example(variable.Name))
		}
	}
	assert.Equal(t, Defaults(), mustLoad(t))
}
