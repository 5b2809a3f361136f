//go:build e2e

package test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"example.com/kafka-lookout/test/harness"
)

// helmProgram prefers an installed helm. Otherwise scripts/install-test-tools has put one in the cache.
func helmProgram(t *testing.T) string {
	if path, err := exec.LookPath("helm"); err == nil {
		return path
	}

	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	return filepath.Join(cache, "kafka-lookout/helm/bin/helm")
}

func renderChart(t *testing.T, values string) harness.Result {
	chart := harness.Path("deploy/helm/kafka-lookout")
	valuesFile := harness.WriteFile(t, "values.yaml", values)
	return harness.Run(t, exec.Command(helmProgram(t), "template", "watch", chart, "--values", valuesFile))
}

// decodeManifests returns the objects of a kind. It is strict, because `helm lint` passes a misspelt field.
func decodeManifests[T any](t *testing.T, rendered harness.Result, kind string) []T {
	require.Zero(t, rendered.Code, rendered.Stderr)

	var objects []T
	for document := range strings.SplitSeq(rendered.Stdout, "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			objects = append(objects, object)
		}
	}
	return objects
}

// decodeManifest returns the first object of a kind.
func decodeManifest[T any](t *testing.T, rendered harness.Result, kind string) T {
	objects := decodeManifests[T](t, rendered, kind)
	require.NotEmpty(t, objects, "there is no "+kind)
	return objects[0]
}

func statefulPod(t *testing.T, rendered harness.Result) corev1.PodTemplateSpec {
	return decodeManifest[appsv1.StatefulSet](t, rendered, "StatefulSet").Spec.Template
}

// variable returns its value in the container, or nothing.
func variable(pod corev1.PodTemplateSpec, name string) string {
	for _, candidate := range pod.Spec.Containers[0].Env {
		if candidate.Name == name {
			return candidate.Value
		}
	}
	return ""
}

// mountOf returns the mounted directory that holds the path in a variable.
func mountOf(t *testing.T, pod corev1.PodTemplateSpec, name string) corev1.VolumeMount {
	mounts := pod.Spec.Containers[0].VolumeMounts
	i := slices.IndexFunc(mounts, func(mount corev1.VolumeMount) bool {
		return mount.MountPath == path.Dir(variable(pod, name)) && mount.SubPath == ""
	})
	require.NotEqual(t, -1, i, "nothing is mounted for "+name)
	return mounts[i]
}

// mountedFile follows a variable through its mount and volume to the text in a ConfigMap.
func mountedFile(t *testing.T, rendered harness.Result, name string) string {
	pod := statefulPod(t, rendered)
	mount := mountOf(t, pod, name)
	i := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
	require.NotEqual(t, -1, i, "there is no volume for "+name)

	var text string
	for _, configMap := range decodeManifests[corev1.ConfigMap](t, rendered, "ConfigMap") {
		if configMap.Name == pod.Spec.Volumes[i].ConfigMap.Name {
			text = configMap.Data[path.Base(variable(pod, name))]
		}
	}
	require.NotEmpty(t, text, "there is no file for "+name)
	return text
}

// containerEnv returns the container's environment, with temporary files and directories for what is mounted.
func containerEnv(t *testing.T, rendered harness.Result) []string {
	var env []string
	for _, entry := range statefulPod(t, rendered).Spec.Containers[0].Env {
		value := entry.Value
		switch {
		case strings.HasSuffix(entry.Name, "_FILE"):
			value = harness.WriteFile(t, path.Base(value), mountedFile(t, rendered, entry.Name))
		case strings.HasSuffix(entry.Name, "_DIR"):
			value = filepath.Join(t.TempDir(), path.Base(value))
		}
		env = append(env, entry.Name+"="+value)
	}
	return env
}
