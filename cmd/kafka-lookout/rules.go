package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/textfile"
)

type rulesCommand struct {
	externalURL string
}

func newRulesCommand() *cobra.Command {
	var c rulesCommand
	command := &cobra.Command{
		Use:   "rules",
		Short: "Print the alert rules, for Prometheus or to edit",
		Args:  cobra.NoArgs,
		RunE:  c.run,
	}
	command.Flags().StringVar(&c.externalURL, "external-url", "",
		"where people reach the daemon: the base of runbook links (default LOOKOUT_EXTERNAL_URL)")
	return command
}

func (c *rulesCommand) run(cmd *cobra.Command, _ []string) error {
	settings, err := config.Load(config.Defaults())
	if err != nil {
		return err
	}
	if c.externalURL != "" {
		if err := settings.ExternalURL.Set(c.externalURL); err != nil {
			return fmt.Errorf("--external-url: %w", err)
		}
	}

	rules := alerts.Shipped()
	if link := settings.ExternalURL.Get(); link != nil {
		rules = alerts.LinkRunbooks(rules, link)
	}
	_, err = cmd.OutOrStdout().Write(rules)
	return err
}

// loadRules returns the user's rules, or the embedded ones.
func loadRules(settings config.Process) (*alerts.Rules, error) {
	if settings.RulesFile == "" {
		return alerts.Parse(alerts.LinkRunbooks(alerts.Shipped(), settings.PublicURL()))
	}
	rules, err := readRulesFile(settings)
	if err != nil {
		return nil, fmt.Errorf("LOOKOUT_RULES_FILE %s: %w", settings.RulesFile, err)
	}
	return rules, nil
}

func readRulesFile(settings config.Process) (*alerts.Rules, error) {
	content, err := textfile.Read(string(settings.RulesFile))
	if err != nil {
		return nil, err
	}
	return alerts.Parse(alerts.LinkRunbooks(content, settings.PublicURL()))
}
