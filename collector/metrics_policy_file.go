package collector

import (
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/text"
)

const filteredOut = "names what the filters leave out"

func policyFileMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_lookout_policy_load_success",
			Help:   "0 while the policy file is refused, and an older one stays in force. Left out without a policy.",
			Traits: live,
			Series: perCluster(func(v *View) value {
				return maybeFlag(maybe.If(v.Model.HasPolicy, v.Model.PolicyRefusal == nil))
			}),
		},
		{
			Name:   "kafka_lookout_policy_unused_entry_info",
			Help:   "Always 1, for each entry of the policy that can never take effect.",
			Traits: live,
			Series: Series{Labels: []string{"section", "match", "reason"}, collect: collectUnusedEntries},
		},
		{
			Name:   "kafka_consumergroup_missing",
			Help:   "1 for a group that the policy names exactly, and that does not exist.",
			Hold:   badNews(groupIsKnown),
			Series: Series{Labels: []string{"consumergroup", "owner"}, collect: collectMissingGroups},
		},
		{
			Name:   "kafka_topic_missing",
			Help:   "1 for a topic that the policy names exactly, and that does not exist.",
			Hold:   badNews(metadataIsRead),
			Series: Series{Labels: []string{"topic", "owner"}, collect: collectMissingTopics},
		},
	}
}

func collectUnusedEntries(v *View, out *sink) {
	seen := map[[2]string]bool{}
	add := func(section, match, reason string) {
		// An entry may have been pasted many times.
		if key := [2]string{section, match}; !seen[key] {
			seen[key] = true
			out.add(number(1), section, text.Label(match), text.Label(reason))
		}
	}

	policy := v.Model.Policy
	for _, entry := range policy.Unused() {
		add(entry.Section, entry.Match, entry.Reason)
	}
	for _, group := range policy.NamedGroups() {
		if !v.options.Groups.allows(group.Name) {
			add("groups", group.Name, filteredOut)
		}
	}
	for _, topic := range policy.NamedTopics() {
		// The gate and the risks of a loss take no notice of the filters.
		if !v.options.Topics.allows(topic.Name) && !topic.Terms.Expendable {
			add("topics", topic.Name, filteredOut)
		}
	}
}

func collectMissingGroups(v *View, out *sink) {
	for _, named := range v.Model.Policy.NamedGroups() {
		isMissing := v.Model.Group(named.Name) == nil && v.Model.WouldKnowGroup(named.Name)
		isMeant := v.options.Groups.allows(named.Name) && !named.Terms.Ignore
		out.add(onlyIf(isMissing && isMeant), text.Label(named.Name), named.Terms.Owner)
	}
}

func collectMissingTopics(v *View, out *sink) {
	for _, named := range v.Model.Policy.NamedTopics() {
		isMissing := v.Model.Topic(named.Name) == nil
		isMeant := v.options.Topics.allows(named.Name) && !named.Terms.Ignore
		out.add(onlyIf(isMissing && isMeant), text.Label(named.Name), named.Terms.Owner)
	}
}
