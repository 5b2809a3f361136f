package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/report"
)

type policyCommand struct {
	groups []string
	topics []string
}

func newPolicyCommand() *cobra.Command {
	var c policyCommand
	command := &cobra.Command{
		Use:   "policy FILE",
		Short: "Try a policy file without a cluster",
		Long: `Read a policy file, and print what it says of the groups and topics that you name.
Exit 1 if it is bad, or has an entry that can never take effect.`,
		Example: "  kafka-lookout policy policy.yml --group payments-ledger",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	flags := command.Flags()
	flags.StringArrayVar(&c.groups, "group", nil, "print the terms of the group with this `NAME` (repeatable)")
	flags.StringArrayVar(&c.topics, "topic", nil, "print the terms of the topic with this `NAME` (repeatable)")
	return command
}

func (c *policyCommand) run(cmd *cobra.Command, args []string) error {
	path := args[0]
	if path == "" {
		return errors.New("the file's name is empty")
	}
	loaded, err := policy.Load(path)
	if err != nil {
		return err
	}

	out := report.NewTerminal(cmd.OutOrStdout())
	for _, name := range c.groups {
		out.Linef("group %s: %s", name, loaded.Group(name))
	}
	for _, name := range c.topics {
		out.Linef("topic %s: %s", name, loaded.Topic(name))
	}

	errs := []error{out.Flush()}
	for _, entry := range loaded.Unused() {
		errs = append(errs, fmt.Errorf("%s: line %d: the entry %s %s", path, entry.Line, entry.Match, entry.Reason))
	}
	return errors.Join(errs...)
}
