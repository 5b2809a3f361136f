//go:build e2e

package test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// serviceMonitor is the Prometheus Operator's object, with the fields that the chart may use.
type serviceMonitor struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     struct {
		JobLabel  string
		Selector  metav1.LabelSelector
		Endpoints []struct {
			Port        string
			Interval    string
			Scheme      string
			Params      map[string][]string
			Relabelings []struct{ Action, TargetLabel, Replacement string }
		}
	}
}

type prometheusRule struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     json.RawMessage
}

const everyChartFeature = `
replicas: 2
clusters: {prod: "a:1,b:1", eu-dr: "c:1"}
env: {LOOKOUT_EXTERNAL_URL: "https://example.com/", LOOKOUT_PROBE_ENABLED: true}
secretEnv: {LOOKOUT_PROD_SASL_PASSWORD: {name: user, key: password}}
secretMounts: [certificates]
policy: {defaults: {max_lag: 5m}}
clusterPolicies: {eu-dr: {defaults: {max_lag: 1h}}}
serviceMonitor: {enabled: true, labels: {release: x}}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
`

func TestRealHelmChart(t *testing.T) {
	t.Parallel()
	t.Run("mistakes are refused", chartRefusesMistakes)
	t.Run("one cluster", chartForOneCluster)
	t.Run("every feature", chartWithEveryFeature)
	t.Run("a volume for each replica", chartKeepsState)
	t.Run("no volume", chartWithoutPersistence)
	t.Run("policies", chartMountsPolicies)
	t.Run("changed rules", chartChangesRules)
	t.Run("changed rules for the daemon", chartChangesTheDaemonsRules)
	t.Run("no label is replaced", chartRefusesLabelsInUse)
}

func chartRefusesMistakes(t *testing.T) {
	assert.Contains(t, renderChart(t, "{}").Stderr, "Set brokers")

	const withRules = "prometheusRule: {enabled: true}, "
	messages := map[string]string{
		withRules + "env: {LOOKOUT_ALERTMANAGER_URLS: x}":                     "Choose one sender",
		withRules + "secretEnv: {LOOKOUT_ALERTMANAGER_URLS: {name: x}}":       "Choose one sender",
		withRules + "alerts: {disabled: [KafkaRackRisk, KafkaRakRisk]}":       "no alert is named KafkaRakRisk.",
		withRules + "alerts: {disabled: KafkaRackRisk}":                       "must be a list",
		withRules + "alerts: {labels: {my-team: x}}":                          `"my-team" is not a Prometheus label`,
		withRules + "alerts: {labels: {a: b}}, env: {LOOKOUT_RULES_FILE: /x}": "LOOKOUT_RULES_FILE would hide",
		"alerts: {disabled: [KafkaRackRisk]}":                                 "rules that you load",
		"policy: {groups: []}, env: {LOOKOUT_POLICY_FILE: /x}":                "LOOKOUT_POLICY_FILE would hide",
		"clusterPolicies: {prod: {groups: []}}":                               "prod is not one of clusters",
		"env: {LOOKOUT_PROBE_LINGER_MS: 9223372036854775807}":                 "in quotes",
		"persistence: null": "--reset-then-reuse-values",
	}
	for values, message := range messages {
		assert.Contains(t, renderChart(t, "{brokers: 'a:1', "+values+"}").Stderr, message, values)
	}
}

func chartForOneCluster(t *testing.T) {
	rendered := renderChart(t, `
brokers: a:1
env: {LOOKOUT_PROBE_RETRIES: 2147483647, LOOKOUT_PROBE_ACKS: 0, LOOKOUT_PARTITION_METRICS: false}
serviceMonitor:
  enabled: true
  endpoint: {scheme: https, interval: 5s, relabelings: [{targetLabel: site, replacement: east}]}`)

	endpoint := decodeManifest[serviceMonitor](t, rendered, "ServiceMonitor").Spec.Endpoints[0]
	assert.Equal(t, "https", endpoint.Scheme)
	assert.Equal(t, "5s", endpoint.Interval)
	require.Len(t, endpoint.Relabelings, 2)
	assert.Equal(t, "east", endpoint.Relabelings[0].Replacement)
	assert.Equal(t, "main", endpoint.Relabelings[1].Replacement)

	pod := statefulPod(t, rendered)
	assert.Equal(t, "2147483647", variable(pod, "LOOKOUT_PROBE_RETRIES"))
	assert.Equal(t, "0", variable(pod, "LOOKOUT_PROBE_ACKS"))
	assert.Equal(t, "false", variable(pod, "LOOKOUT_PARTITION_METRICS"))
	assert.Empty(t, variable(pod, "LOOKOUT_POLICY_FILE"))
	assert.Empty(t, pod.Spec.Volumes)
	assert.NotContains(t, rendered.Stdout, "ConfigMap")
}

func chartKeepsState(t *testing.T) {
	classes := map[string]*string{"": nil, "fast": new("fast"), "-": new("")}
	for value, want := range classes {
		rendered := renderChart(t, "{brokers: 'a:1', persistence: {size: 5Gi, storageClass: '"+value+"'}}")
		spec := decodeManifest[appsv1.StatefulSet](t, rendered, "StatefulSet").Spec

		claim := spec.VolumeClaimTemplates[0]
		assert.Equal(t, want, claim.Spec.StorageClassName)
		assert.Equal(t, "5Gi", claim.Spec.Resources.Requests.Storage().String())
		assert.Equal(t, claim.Name, mountOf(t, spec.Template, "LOOKOUT_STATE_DIR").Name)
	}
}

func chartWithoutPersistence(t *testing.T) {
	rendered := renderChart(t, "{brokers: 'a:1', persistence: {enabled: false}, tolerations: [{key: mine}]}")

	pod := decodeManifest[appsv1.Deployment](t, rendered, "Deployment").Spec.Template
	assert.Equal(t, pod.Spec.Volumes[0].Name, mountOf(t, pod, "LOOKOUT_STATE_DIR").Name)
	assert.NotNil(t, pod.Spec.Volumes[0].EmptyDir)
	require.Len(t, pod.Spec.Tolerations, 3)
	assert.Equal(t, "mine", pod.Spec.Tolerations[0].Key)
	assert.Equal(t, corev1.TaintNodeUnreachable, pod.Spec.Tolerations[2].Key)
}

func chartWithEveryFeature(t *testing.T) {
	rendered := renderChart(t, everyChartFeature)

	pod := statefulPod(t, rendered)
	container := pod.Spec.Containers[0]
	assert.True(t, *pod.Spec.SecurityContext.RunAsNonRoot)
	assert.True(t, *container.SecurityContext.ReadOnlyRootFilesystem)
	assert.Equal(t, "user", container.Env[len(container.Env)-1].ValueFrom.SecretKeyRef.Name)

	service := decodeManifest[corev1.Service](t, rendered, "Service")
	monitor := decodeManifest[serviceMonitor](t, rendered, "ServiceMonitor").Spec
	assert.Equal(t, pod.Labels, service.Spec.Selector)
	assert.Equal(t, alerts.Job, service.Labels[monitor.JobLabel])
	assert.Equal(t, []string{"eu-dr"}, monitor.Endpoints[0].Params["cluster"])

	// The program refuses a variable that it does not know, so this checks the container's environment too.
	printedRules := harness.MustRun(t, harness.Command(containerEnv(t, rendered), "rules"))
	wantRules, err := yaml.YAMLToJSON([]byte(printedRules))
	require.NoError(t, err)
	rules := decodeManifest[prometheusRule](t, rendered, "PrometheusRule").Spec
	assert.JSONEq(t, string(wantRules), string(rules))

	dashboards := decodeManifest[corev1.ConfigMap](t, rendered, "ConfigMap").Data
	assert.Equal(t, harness.ReadFile(t, harness.Path("dashboards/risk.json")), dashboards["kafka-lookout-risk.json"])
}
