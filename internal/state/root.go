package state

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Off is the value of LOOKOUT_STATE_DIR that turns state off.
const Off = "none"

// ErrOff is returned by Root when the user has turned state off.
var ErrOff = errors.New("LOOKOUT_STATE_DIR is none")

// Root returns the state directory, given LOOKOUT_STATE_DIR. It need not exist yet.
func Root(setting string) (string, error) {
	if strings.EqualFold(setting, Off) {
		return "", ErrOff
	}
	if setting != "" {
		return setting, nil
	}
	// systemd lists every StateDirectory= of the unit.
	if directories := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(directories) > 0 && directories[0] != "" {
		return directories[0], nil
	}
	// The XDG specification says to ignore a relative path.
	if home := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, "kafka-lookout"), nil
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, ".local", "state", "kafka-lookout"), nil
	}
	return "", errors.New("there is no home directory: set LOOKOUT_STATE_DIR to a directory, or to none")
}
