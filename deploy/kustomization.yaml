# kubectl apply -k deploy. See docs/operations.md for what must exist first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kafka/topics.yaml
  - kafka/users.yaml
  - kubernetes/flink-deployment.yaml
  - kubernetes/network-policy.yaml
  - kubernetes/volume.yaml
configMapGenerator:
  - name: lockstep
    files:
      - job/profiles.yml
      - job/kafka.properties
# The job reads a changed profiles.yml by itself, and a new name would restart it.
generatorOptions:
  disableNameSuffixHash: true
