package config

import (
	"fmt"
	"os"
	"strings"

	"example.com/kafka-lookout/internal/producer"
)

// Probe holds the probe's settings.
type Probe struct {
	Enabled           Switch           `desc:"produce, consume and commit through every broker, on a topic of its own"`
	Interval          Interval         `desc:"the pause between the probe's records"`
	ProducerFiles     []string         `split_words:"true" desc:"take the producer settings from an application's files, as audit-producer reads them"`
	Profiles          []string         `desc:"the Spring profiles for those files"`
	ClientVersion     producer.Version `split_words:"true" desc:"the kafka-clients release whose defaults and rules apply"`
	Acks              string           `desc:"acks; this and the next five win over the files"`
	Retries           string           `desc:"retries"`
	RetryBackoffMs    string           `split_words:"true" desc:"retry.backoff.ms"`
	LingerMs          string           `split_words:"true" desc:"linger.ms"`
	RequestTimeoutMs  string           `split_words:"true" desc:"request.timeout.ms"`
	DeliveryTimeoutMs string           `split_words:"true" desc:"delivery.timeout.ms"`
}

// Policy returns how the probe delivers, or why a Java producer with these settings would not start.
func (p Probe) Policy() (producer.Policy, error) {
	application, err := producer.Load(p.ProducerFiles, p.Profiles, os.LookupEnv)
	if err != nil {
		return producer.Policy{}, fmt.Errorf("%s_PROBE_PRODUCER_FILES: %w", prefix, err)
	}
	for name, text := range map[string]string{
		producer.Acks: strings.ToLower(p.Acks), producer.Retries: p.Retries, producer.RetryBackoff: p.RetryBackoffMs, producer.Linger: p.LingerMs,
		producer.RequestTimeout: p.RequestTimeoutMs, producer.DeliveryTimeout: p.DeliveryTimeoutMs,
	} {
		if text != "" {
			application.Values[name] = producer.Value{Text: text, Origin: prefix + "_PROBE_" + strings.ToUpper(strings.ReplaceAll(name, ".", "_"))}
		}
	}
	client := producer.NewClient(application.Values, p.ClientVersion)
	policy, known := client.Policy()
	if !known {
		return policy, fmt.Errorf("the probe's settings: %s", producer.NewAudit(client, producer.Conditions{}, nil).Findings[0].Message)
	}
	return policy, nil
}
