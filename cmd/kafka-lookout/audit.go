package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/producer"
)

func newAuditCommand() *cobra.Command {
	var (
		flags            clientFlags
		profiles, topics []string
		version          = producer.Latest
		conditions       = producer.Conditions{Detection: producer.DefaultDetection}
	)
	command := &cobra.Command{
		Use: "audit-producer FILE...", Short: "Say whether a Java producer with these settings rides out a broker failure",
		Long: `Read one application's producer settings, from Spring Boot's application.properties
or application.yml or from a plain producer.properties, and say what the Java client makes
of them. With --topic, judge them against the live cluster.

Exit 0 no findings, 1 warnings, 2 the client would refuse to start, 3 could not tell.`,
		Example: "  kafka-lookout audit-producer src/main/resources/application.yml --profile prod --client-version 3.9.1",
		Args:    cobra.MinimumNArgs(1), Annotations: map[string]string{givesVerdict: "true"},
		RunE: func(cmd *cobra.Command, paths []string) error {
			application, err := producer.Load(paths, profiles, os.LookupEnv)
			if err != nil {
				return err
			}
			if len(topics) > 0 || flags.bootstrap != "" {
				if err := observeCluster(cmd.Context(), &flags, topics, &conditions); err != nil {
					application.Findings = append(application.Findings, producer.Finding{Severity: producer.Unknown, Code: "cluster", Message: err.Error()})
				}
			}
			audit := producer.NewAudit(producer.NewClient(application.Values, version), conditions, application.Findings)
			result := &auditReport{judge(audit.Has(producer.Critical), audit.Has(producer.Unknown), audit.Has(producer.Warning)), audit, conditions}
			if err := flags.output.write(cmd.OutOrStdout(), result); err != nil {
				return err
			}
			return result.Verdict
		},
	}
	flags.register(command)
	command.Flags().StringSliceVar(&profiles, "profile", nil, "an active Spring `PROFILE` (repeatable; default: spring.profiles.active)")
	command.Flags().StringSliceVar(&topics, "topic", nil, "judge against the live topic with this `NAME` (repeatable)")
	command.Flags().Var(&version, "client-version", "the kafka-clients release whose defaults and rules apply")
	command.Flags().DurationVar(&conditions.Restart, "restart-time", time.Minute, "how long one of your brokers takes to restart")
	return command
}

// observeCluster replaces the assumed conditions with the cluster's own.
func observeCluster(ctx context.Context, flags *clientFlags, topics []string, conditions *producer.Conditions) error {
	s, err := flags.connect()
	if err != nil {
		return err
	}
	defer s.Close()
	snapshot := s.Once(ctx, cluster.SourceBrokers, cluster.SourceConfigs)
	if snapshot.Topology == nil {
		return errors.New(snapshot.Blindness()[0])
	}
	for _, name := range topics {
		topic := snapshot.Topology.Topic(name)
		if topic == nil {
			return fmt.Errorf("topic %q does not exist, or we lack Describe on it", name)
		}
		health := snapshot.Health(topic)
		conditions.Topics = append(conditions.Topics, producer.TopicState{
			Name:              name,
			ReplicationFactor: health.ReplicationFactor,
			MinISR:            maybe.If(health.ConfigKnown, health.MinISR),
		})
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	pool := s.client.NewPool()
	defer pool.Close()
	broker, _ := snapshot.AnyBroker()
	detection, err := pool.FailureDetection(ctx, broker)
	if err == nil {
		conditions.Detection = detection
	}
	return err
}

type auditReport struct {
	Verdict verdict `json:"status"`
	*producer.Audit
	conditions producer.Conditions
}

func (r *auditReport) print(out *terminal) {
	out.linef("%s: producer settings for kafka-clients %s", strings.ToUpper(r.Verdict.Error()), r.ClientVersion)
	out.linef("")
	for _, setting := range r.Settings {
		out.linef("  %-37s  %-10s  %s", setting.Name, setting.Value, strings.TrimSuffix(setting.Origin+"; "+setting.Note, "; "))
	}
	if r.WithoutLeader.Known {
		out.linef("")
		out.linef("Without a leader it keeps trying for %g s; %s ends it. Waiting spends no retries.", r.WithoutLeader.Value.Seconds, r.WithoutLeader.Value.EndedBy)
		if r.WhileRefused.Known {
			out.linef("While writes are refused it keeps trying for %g s; %s ends it.", r.WhileRefused.Value.Seconds, r.WhileRefused.Value.EndedBy)
		} else {
			out.linef("Under min ISR its writes are not refused: only acks=all is.")
		}
		out.linef("Judged against %g s to detect a dead broker, and %g s to restart one.", r.conditions.Detection.Seconds(), r.conditions.Restart.Seconds())
	}
	if len(r.Findings) > 0 {
		out.linef("")
	}
	findings := make([]string, len(r.Findings))
	for i, finding := range r.Findings {
		findings[i] = fmt.Sprintf("[%s] %s", finding.Severity, finding.Message)
	}
	out.list("", findings, namesPrinted)
}
