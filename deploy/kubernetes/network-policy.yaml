# Flink's ports have no authentication, and whoever reaches them can run code beside the warehouse's password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lockstep
spec:
  podSelector:
    matchLabels: {app: lockstep}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: lockstep}
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: flink-operator}
          podSelector:
            matchLabels: {app.kubernetes.io/name: flink-kubernetes-operator}
      ports:
        - port: 8081
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9249
