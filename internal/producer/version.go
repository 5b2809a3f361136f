package producer

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

// Version is a release of the Java kafka-clients library, such as 3.9 or 3.9.1.
type Version string

// Latest is the newest release whose rules are known.
const Latest Version = "4.4"

var versionFormat = regexp.MustCompile(`^[2-4]\.\d+(\.\d+)?$`)

// Set parses a version. delivery.timeout.ms came with 2.1, so earlier ones are refused.
func (v *Version) Set(text string) error {
	parsed := Version(strings.TrimPrefix(text, "v"))
	if !versionFormat.MatchString(string(parsed)) || !parsed.atLeast("2.1") {
		return fmt.Errorf("%q is not a kafka-clients version from 2.1 to 4.x, such as 3.9.1", text)
	}
	*v = parsed
	return nil
}

func (v Version) String() string {
	return string(v)
}

// Type names the flag's value in --help.
func (Version) Type() string {
	return "version"
}

func (v Version) atLeast(other string) bool {
	return semver.Compare("v"+string(v), "v"+other) >= 0
}

// idempotentByDefault holds from 3.0, apart from two releases where a bug left it off.
func (v Version) idempotentByDefault() bool {
	return v.atLeast("3.0") && v != "3.0.0" && v != "3.1.0"
}

// hasExponentialBackoff reports whether the release has retry.backoff.max.ms.
func (v Version) hasExponentialBackoff() bool {
	return v.atLeast("3.7")
}
