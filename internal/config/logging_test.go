package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheLoggerKeepsToItsLevel(t *testing.T) {
	for level, wantLines := range map[string]int{"Debug": 4, "": 3, "info": 3, "WARN": 2, "error": 1} {
		var output strings.Builder
		logger := mustLoad(t, "LOOKOUT_LOG_LEVEL="+level).Logger(&output)

		logger.Debug("one")
		logger.Info("two")
		logger.Warn("three")
		logger.Error("four")
		assert.Equal(t, wantLines, strings.Count(output.String(), "\n"), "at level %q", level)
	}
}

func TestTheLoggerKeepsToItsFormat(t *testing.T) {
	for format, want := range map[string]string{
		"":     `^time=\S+ level=INFO source=logging_test.go:\d+ msg=Polled logged_source=metadata\n$`,
		"JSON": `^{"time":.*"source":"logging_test.go:\d+","msg":"Polled","logged_source":"metadata"}\n$`,
	} {
		var output strings.Builder
		logger := mustLoad(t, "LOOKOUT_LOG_FORMAT="+format).Logger(&output)

		logger.Info("Polled", "source", "metadata")
		assert.Regexp(t, want, output.String())
	}
}
