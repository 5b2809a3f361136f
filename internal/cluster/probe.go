package cluster

import "strings"

// ProbeName is the probe's topic, and the prefix of its groups. Both are
// reserved: they have no topic or group series, and no part in a loss.
const ProbeName = "kafka-lookout-probe"

// Probe reports whether this is the probe's topic.
func (t *Topic) Probe() bool { return t.Name == ProbeName }

// Probe reports whether this is one of the probe's groups.
func (g *Group) Probe() bool { return strings.HasPrefix(g.Name, ProbeName+"-") }
