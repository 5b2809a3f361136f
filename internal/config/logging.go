package config

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/prometheus/common/promslog"
)

// Logger returns a logger with the configured level and format.
//
// promslog gives the place in the code as "source", and renames any other attribute of that name to "logged_source".
func (p Process) Logger(w io.Writer) *slog.Logger {
	config := &promslog.Config{
		Level:  promslog.NewLevel(),
		Format: promslog.NewFormat(),
		Writer: w,
	}

	// promslog checked both values when they were read.
	_ = config.Level.Set(p.LogLevel.Level().String())
	_ = config.Format.Set(string(p.LogFormat))
	return promslog.New(config)
}

// LogLevel is the lowest severity that is logged. The zero value is info.
type LogLevel struct {
	level slog.Level
}

// Set parses a level, in any letter case.
func (l *LogLevel) Set(text string) error {
	parsed := promslog.NewLevel()
	if err := parsed.Set(text); err != nil {
		return fmt.Errorf("%q is not debug, info, warn or error", text)
	}
	l.level = parsed.Level()
	return nil
}

// Level implements slog.Leveler.
func (l LogLevel) Level() slog.Level {
	return l.level
}

// LogFormat is logfmt or json.
type LogFormat string

// Set parses a format, in any letter case.
func (f *LogFormat) Set(text string) error {
	parsed := promslog.NewFormat()
	if err := parsed.Set(strings.ToLower(text)); err != nil {
		return fmt.Errorf("%q is neither logfmt nor json", text)
	}
	*f = LogFormat(parsed.String())
	return nil
}
