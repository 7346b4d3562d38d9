# One project's night as a Kubernetes job that keeps no state. docs/running.md says
# what the sandbox needs from the nodes, and which limits hold for each job.
#
#   kubectl create configmap autofixd --from-file=autofixd.yaml
#   kubectl create secret generic autofixd --from-env-file=.env
apiVersion: batch/v1
kind: CronJob
metadata:
  name: autofixd-shop
spec:
  schedule: "0 0 * * *"
  timeZone: Etc/UTC
  # Jobs share no lock, so two for one project must never overlap.
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A second pod would start the day's budget again.
      backoffLimit: 0
      # A little over limits.run_timeout, so that autofixd ends by itself and says why.
      activeDeadlineSeconds: 22500
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 60
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            # deploy/seccomp.json, copied to /var/lib/kubelet/seccomp/autofixd.json on each node.
            # RuntimeDefault confines commands too, but leaves them no localhost.
            seccompProfile:
              type: Localhost
              localhostProfile: autofixd.json
          containers:
            - name: autofixd
              # Built from the Dockerfile, with your toolchain.
              image: registry.example.com/autofixd:1
              args: [run, --project, shop]
              envFrom:
                - secretRef:
                    name: autofixd
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              resources:
                requests:
                  cpu: "1"
                  memory: 2Gi
              volumeMounts:
                - name: config
                  mountPath: /autofixd/autofixd.yaml
                  subPath: autofixd.yaml
                  readOnly: true
                - name: data
                  mountPath: /autofixd/data
                - name: work
                  mountPath: /autofixd/work
          volumes:
            - name: config
              configMap:
                name: autofixd
            # A persistentVolumeClaim here keeps the budget, the retries and the transcripts.
            - name: data
              emptyDir: {}
            - name: work
              emptyDir: {}
