# Nothing is let in but what is listed here. The parts may dial out, since probes, webhooks
# and the proxy reach agents anywhere; OUTBOUND_ALLOW governs that.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: deny-ingress }
spec: { podSelector: {}, policyTypes: [Ingress] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: gateway }
spec:
  podSelector: { matchLabels: { app: gateway } }
  ingress:
    - ports: [{ port: 3000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: grpc }
spec:
  podSelector: { matchLabels: { tier: hall } }
  ingress:
    - ports: [{ port: 50051 }]
      from:
        - podSelector: { matchLabels: { tier: hall } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: metrics }
spec:
  podSelector: { matchLabels: { tier: hall } }
  ingress:
    - ports: [{ port: 9464 }]
      from:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: postgres, labels: { tier: store } }
spec:
  podSelector: { matchLabels: { app: postgres } }
  ingress:
    - ports: [{ port: 5432 }]
      from:
        - podSelector:
            matchLabels: { tier: hall }
            matchExpressions: [{ key: app, operator: NotIn, values: [gateway] }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: nats, labels: { tier: store } }
spec:
  podSelector: { matchLabels: { app: nats } }
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector: { matchLabels: { tier: hall } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: qdrant, labels: { tier: store } }
spec:
  podSelector: { matchLabels: { app: qdrant } }
  ingress:
    - ports: [{ port: 6333 }]
      from:
        - podSelector: { matchLabels: { app: search } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: jaeger }
spec:
  podSelector: { matchLabels: { app: jaeger } }
  ingress:
    - ports: [{ port: 4318 }]
      from:
        - podSelector: { matchLabels: { tier: hall } }
