// Package check is a module of its own, so that autofixd does not depend on Kubernetes.
package check

import (
	"os"
	"slices"
	"testing"

	batch "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"
)

func TestTheCronJobIsValidAndUnprivileged(t *testing.T) {
	text, err := os.ReadFile("../cronjob.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var job batch.CronJob
	if err := yaml.UnmarshalStrict(text, &job); err != nil {
		t.Fatal(err)
	}
	pod := job.Spec.JobTemplate.Spec.Template.Spec
	container := pod.Containers[0]
	var volumes, mounts []string
	for _, volume := range pod.Volumes {
		volumes = append(volumes, volume.Name)
	}
	for _, mount := range container.VolumeMounts {
		mounts = append(mounts, mount.Name)
	}
	for claim, holds := range map[string]bool{
		"is a CronJob":          job.APIVersion == batch.SchemeGroupVersion.String() && job.Kind == "CronJob",
		"never overlaps":        job.Spec.ConcurrencyPolicy == batch.ForbidConcurrent,
		"is not tried again":    *job.Spec.JobTemplate.Spec.BackoffLimit == 0 && pod.RestartPolicy == "Never",
		"runs one project":      slices.Equal(container.Args, []string{"run", "--project", "shop"}),
		"mounts its volumes":    slices.Equal(volumes, mounts),
		"is not root":           *pod.SecurityContext.RunAsNonRoot && !*container.SecurityContext.AllowPrivilegeEscalation,
		"has no capability":     container.SecurityContext.Capabilities.Drop[0] == "ALL" && len(container.SecurityContext.Capabilities.Add) == 0,
		"has no cluster access": !*pod.AutomountServiceAccountToken,
	} {
		if !holds {
			t.Errorf("it is not true that the job %s", claim)
		}
	}
}
