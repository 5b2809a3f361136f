package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/textfile"
)

func newRulesCommand() *cobra.Command {
	var externalURL string
	command := &cobra.Command{
		Use: "rules", Short: "Print the alert rules, for Prometheus or to edit", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(config.Defaults())
			if err != nil {
				return err
			}
			if externalURL != "" {
				if err := settings.ExternalURL.Set(externalURL); err != nil {
					return fmt.Errorf("--external-url: %w", err)
				}
			}
			rules := alerts.Shipped()
			if link := settings.ExternalURL.Get(); link != nil {
				rules = alerts.LinkRunbooks(rules, link)
			}
			_, err = cmd.OutOrStdout().Write(rules)
			return err
		},
	}
	command.Flags().StringVar(&externalURL, "external-url", "", "where people reach the daemon: the base of runbook links (default LOOKOUT_EXTERNAL_URL)")
	return command
}

// loadRules returns the user's rules, or the embedded ones.
func loadRules(settings config.Process) (rules *alerts.Rules, err error) {
	text := alerts.Shipped()
	if settings.RulesFile != "" {
		text, err = textfile.Read(string(settings.RulesFile))
	}
	if err == nil {
		rules, err = alerts.Parse(alerts.LinkRunbooks(text, settings.PublicURL()))
	}
	if err != nil {
		return nil, fmt.Errorf("LOOKOUT_RULES_FILE %s: %w", settings.RulesFile, err)
	}
	return rules, nil
}
