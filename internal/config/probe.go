package config

import (
	"fmt"
	"os"
	"strings"

	"example.com/kafka-lookout/internal/producer"
)

// Probe holds the probe's settings.
type Probe struct {
	Enabled  Switch   `desc:"produce, consume and commit through every broker, on a topic of its own"`
	Interval Interval `desc:"the pause between the probe's records"`

	ProducerFiles List `split_words:"true" desc:"take the producer settings from an application's files, as audit-producer reads them"`
	Profiles      List `desc:"the Spring profiles for those files"`

	ClientVersion ClientVersion `split_words:"true" desc:"the kafka-clients release whose defaults and rules apply"`

	Acks              Text `desc:"acks; this and the next five win over the files"`
	Retries           Text `desc:"retries"`
	RetryBackoffMs    Text `split_words:"true" desc:"retry.backoff.ms"`
	LingerMs          Text `split_words:"true" desc:"linger.ms"`
	RequestTimeoutMs  Text `split_words:"true" desc:"request.timeout.ms"`
	DeliveryTimeoutMs Text `split_words:"true" desc:"delivery.timeout.ms"`
}

// ClientVersion is a release of the Java kafka-clients library.
type ClientVersion producer.Version

// Set parses the version.
func (v *ClientVersion) Set(text string) error {
	return (*producer.Version)(v).Set(text)
}

// Policy returns how the probe delivers, or why a Java producer with these settings would not start.
func (p Probe) Policy() (producer.Policy, error) {
	application, err := producer.Load(p.ProducerFiles, p.Profiles, os.LookupEnv)
	if err != nil {
		return producer.Policy{}, fmt.Errorf("%s_PROBE_PRODUCER_FILES: %w", prefix, err)
	}
	p.override(application.Values)

	client := producer.NewClient(application.Values, producer.Version(p.ClientVersion))
	policy := client.Policy()
	if !policy.Known {
		// The audit's worst finding says why.
		audit := producer.NewAudit(client, producer.Conditions{}, nil)
		return producer.Policy{}, fmt.Errorf("the probe's settings: %s", audit.Findings[0].Message)
	}
	return policy.Value, nil
}

// override replaces values from the files with those of the variables that are set.
func (p Probe) override(values map[string]producer.Value) {
	overrides := map[string]string{
		producer.Acks:            strings.ToLower(string(p.Acks)),
		producer.Retries:         string(p.Retries),
		producer.RetryBackoff:    string(p.RetryBackoffMs),
		producer.Linger:          string(p.LingerMs),
		producer.RequestTimeout:  string(p.RequestTimeoutMs),
		producer.DeliveryTimeout: string(p.DeliveryTimeoutMs),
	}
	for setting, text := range overrides {
		if text == "" {
			continue
		}
		variable := prefix + "_PROBE_" + strings.ToUpper(strings.ReplaceAll(setting, ".", "_"))
		values[setting] = producer.Value{Text: text, Origin: variable}
	}
}
