package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/text"
)

// policyFlags change, for one run, what the policy says or whose findings are shown.
type policyFlags struct {
	owner         string
	ignoredTopics []string

	command *cobra.Command
}

func (f *policyFlags) register(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.StringVar(&f.owner, "owner", "", "show only what concerns the owner with this `NAME` in the policy")
	flags.StringArrayVar(&f.ignoredTopics, "ignore-topic", nil,
		"take the topics that match this regular expression `PATTERN` in full as expendable (repeatable)")
	command.MarkFlagsMutuallyExclusive("owner", "without-broker")
	command.MarkFlagsMutuallyExclusive("owner", "without-rack")
}

func (f *policyFlags) load(settings config.Cluster) (*policy.Policy, error) {
	loaded, err := policy.Load(string(settings.PolicyFile))
	if err != nil {
		return nil, err
	}
	if f.command.Flags().Changed("owner") {
		if err := checkOwner(f.owner, loaded.Owners()); err != nil {
			return nil, fmt.Errorf("--owner: %w", err)
		}
	}

	for _, pattern := range f.ignoredTopics {
		loaded, err = loaded.WithExpendable(pattern)
		if err != nil {
			return nil, fmt.Errorf("--ignore-topic: %w", err)
		}
	}
	return loaded, nil
}

// checkOwner refuses a name that the policy lacks: a typing error must not pass as healthy.
func checkOwner(owner string, owners []string) error {
	if len(owners) == 0 {
		return errors.New("there is no LOOKOUT_POLICY_FILE that names an owner")
	}
	if !slices.Contains(owners, owner) {
		return fmt.Errorf("the policy has no owner %q; did you mean %q?", owner, text.Nearest(owner, owners))
	}
	return nil
}

// gateFlags returns those that another run of the gate needs to give the same answer.
func (f *policyFlags) gateFlags() []string {
	var flags []string
	for _, pattern := range f.ignoredTopics {
		flags = append(flags, "--ignore-topic", pattern)
	}
	return flags
}
