package main

// The policy reaches the dashboards as series, so they hold no threshold of their own.
// Every expression here also works without a policy.

const (
	// everyGroup is 1 for each group that reads a topic.
	everyGroup = "group by (consumergroup) (kafka_consumergroup_topic_info)"

	ownObjective = "max by (consumergroup) (kafka_consumergroup_max_lag_seconds)"

	// objective is each group's max_lag: its own, or else the default. An ignored group has none.
	objective = "((" + ownObjective + " or " +
		everyGroup + " * on () group_left () max(kafka_consumergroup_default_max_lag_seconds))" +
		" unless on (consumergroup) kafka_consumergroup_ignored)"

	// heldLagSeconds is the lag to which an objective applies. For a group that is not running, only the daemon
	// says when it is overdue.
	heldLagSeconds = "(" + runningLagSeconds + " or kafka_consumergroup_overdue_seconds or " +
		lagSeconds + " <= on (consumergroup) group_left () " + ownObjective + ")"

	lagAgainstObjective = "max by (consumergroup, topic) (" + heldLagSeconds + unlessIgnored + ")" +
		" / on (consumergroup) group_left () " + objective

	// unlessIgnored follows an expression by group and topic.
	unlessIgnored = " unless on (consumergroup) kafka_consumergroup_ignored unless on (topic) kafka_topic_ignored"
)

// subject is what can have an owner: a group or a topic.
type subject struct {
	// label holds its name.
	label string
	// owners is the metric that names the owners.
	owners string
	// all is a metric with series for every one, owned or not.
	all string
}

var (
	groups = subject{
		label:  "consumergroup",
		owners: "kafka_consumergroup_owner_info",
		all:    "kafka_consumergroup_topic_info",
	}
	topics = subject{
		label:  "topic",
		owners: "kafka_topic_owner_info",
		all:    "kafka_topic_partitions",
	}
)

// ofChosenOwner keeps the series of the dashboard's owner.
// s.all has no owner label, so it matches only All, which thereby includes those without an owner.
func (s subject) ofChosenOwner(expr string) string {
	const chosen = `{owner=~"$owner"}`
	return "((" + expr + ") and on (" + s.label + ") (" + s.owners + chosen + " or " + s.all + chosen + "))"
}

// withOwner adds the owner's label where there is one. topk picks one, as two daemons disagree during a reload.
func (s subject) withOwner(expr string) string {
	owners := "topk by (" + s.label + ") (1, " + s.owners + ") or on (" + s.label + ") " +
		"group by (" + s.label + ") (" + s.all + ")"
	return s.withLabel(expr, "owner", owners)
}

// withColumn adds a label that holds the values of another expression, so that one query fills a table.
func (s subject) withColumn(expr, name, values string) string {
	asLabel := "count_values by (" + s.label + `) ("` + name + `", ` + values + ")"
	return s.withLabel(expr, name, asLabel+" or on ("+s.label+") group by ("+s.label+") ("+s.all+")")
}

// withLabel copies a label from an expression that is 1 for every subject.
func (s subject) withLabel(expr, name, from string) string {
	return "(" + expr + ") * on (" + s.label + ") group_left (" + name + ") (" + from + ")"
}

// withOwnerAndObjective adds those two columns to a table of groups.
func withOwnerAndObjective(expr string) string {
	return groups.withColumn(groups.withOwner(expr), "objective", objective)
}
