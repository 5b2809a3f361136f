package cluster

import "strings"

// ProbeName is the probe's topic, and the prefix of its groups. Both are
// reserved: they have no topic or group series, and no part in a loss.
const ProbeName = "kafka-lookout-probe"

// Probe reports whether this is the probe's topic.
func (t *Topic) Probe() bool { return t.Name == ProbeName }

// IsProbeGroup reports whether the named group is one of the probe's.
func IsProbeGroup(name string) bool { return strings.HasPrefix(name, ProbeName+"-") }
