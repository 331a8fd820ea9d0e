# One server with no storage: it only wakes followers, and they poll while it is away.
apiVersion: v1
kind: Service
metadata: { name: nats, labels: { tier: store } }
spec: { selector: { app: nats }, ports: [{ port: 4222 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: nats, labels: { tier: store } }
spec:
  selector: { matchLabels: { app: nats } }
  template:
    metadata: { labels: { app: nats } }
    spec:
      securityContext:
        { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: nats:2.11.8-alpine
          args: [nats-server, --config, /secrets/nats.conf, --http_port, "8222"]
          readinessProbe:
            httpGet: { path: /healthz, port: 8222 }
          livenessProbe:
            httpGet: { path: /healthz, port: 8222 }
          resources: { requests: { cpu: 50m, memory: 32Mi }, limits: { memory: 256Mi } }
          volumeMounts:
            - { name: config, mountPath: /secrets, readOnly: true }
      volumes:
        - name: config
          secret: { secretName: secrets, items: [{ key: nats.conf, path: nats.conf }] }
