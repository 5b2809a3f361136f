package main

import (
	"context"
	"os"
	"time"

	"example.com/kafka-lookout/internal/poll"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/producer"
	"example.com/kafka-lookout/internal/report"
)

const brokerSettingsTimeout = 10 * time.Second

type auditCommand struct {
	clientFlags
	profiles   []string
	topics     []string
	version    producer.Version
	conditions producer.Conditions
}

func newAuditCommand() *cobra.Command {
	c := auditCommand{version: producer.Latest, conditions: producer.Conditions{Detection: producer.DefaultDetection}}
	command := &cobra.Command{
		Use:   "audit-producer FILE...",
		Short: "Say whether a Java producer with these settings rides out a broker failure",
		Long: `Read one application's producer settings, from Spring Boot's application.properties
or application.yml or from a plain producer.properties, and say what the Java client makes
of them. With --topic, judge them against the live cluster.

Exit 0 no findings, 1 warnings, 2 the client would refuse to start, 3 could not tell.`,
		Example:     "  kafka-lookout audit-producer src/main/resources/application.yml --profile prod --client-version 3.9.1",
		Args:        cobra.MinimumNArgs(1),
		Annotations: map[string]string{givesVerdict: "true"},
		RunE:        c.run,
	}
	c.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&c.profiles, "profile", nil,
		"an active Spring `PROFILE` (repeatable; default: spring.profiles.active)")
	flags.StringSliceVar(&c.topics, "topic", nil, "judge against the live topic with this `NAME` (repeatable)")
	flags.Var(&c.version, "client-version", "the kafka-clients release whose defaults and rules apply")
	flags.DurationVar(
		&c.conditions.Restart,
		"restart-time",
		time.Minute,
		"how long one of your brokers takes to restart",
	)
	return command
}

func (c *auditCommand) run(cmd *cobra.Command, paths []string) error {
	application, err := producer.Load(paths, c.profiles, os.LookupEnv)
	if err != nil {
		return err
	}
	if len(c.topics) > 0 || c.bootstrap != "" {
		if err := c.observeCluster(cmd.Context()); err != nil {
			doubt := producer.Finding{Severity: producer.Unknown, Code: "cluster", Message: err.Error()}
			application.Findings = append(application.Findings, doubt)
		}
	}

	client := producer.NewClient(application.Values, c.version)
	result := report.NewAudit(producer.NewAudit(client, c.conditions, application.Findings), c.conditions)
	if err := c.output.write(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	return verdictError{verdict: result.Verdict}
}

// observeCluster replaces the assumed conditions with the cluster's own.
func (c *auditCommand) observeCluster(ctx context.Context) error {
	conn, err := c.connect(poll.Search{})
	if err != nil {
		return err
	}
	defer conn.Close()

	m, err := conn.readTopics(ctx)
	if err != nil {
		return err
	}
	for _, name := range c.topics {
		topic, err := m.RequireTopic(name)
		if err != nil {
			return err
		}
		state := producer.TopicState{Name: name, ReplicationFactor: topic.ReplicationFactor, MinISR: topic.MinISR}
		c.conditions.Topics = append(c.conditions.Topics, state)
	}

	ctx, cancel := context.WithTimeout(ctx, brokerSettingsTimeout)
	defer cancel()
	pool := conn.client.NewPool()
	defer pool.Close()
	broker, _ := conn.poller.AnyBroker()
	detection, err := pool.FailureDetection(ctx, broker)
	if err != nil {
		return config.Explain(err)
	}
	c.conditions.Detection = detection
	return nil
}
