# It keeps traces in memory. To see them: kubectl -n guildhall port-forward deploy/jaeger 16686
apiVersion: v1
kind: Service
metadata: { name: jaeger, labels: { tier: tracing } }
spec: { selector: { app: jaeger }, ports: [{ port: 4318 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: jaeger, labels: { tier: tracing } }
spec:
  selector: { matchLabels: { app: jaeger } }
  template:
    metadata: { labels: { app: jaeger } }
    spec:
      securityContext:
        { runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: cr.jaegertracing.io/jaegertracing/jaeger:2.20.0
          readinessProbe:
            httpGet: { path: /, port: 16686 }
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
