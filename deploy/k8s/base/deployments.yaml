# Only what differs between the parts; the every-*.yaml patches add the rest.
# Those without `replicas` have an autoscaler.
apiVersion: apps/v1
kind: Deployment
metadata: { name: gateway, labels: { app: gateway, tier: hall } }
spec:
  selector: { matchLabels: { app: gateway } }
  template:
    metadata: { labels: { app: gateway } }
    spec:
      containers:
        - name: main
          args: [serve, gateway]
          resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
          ports:
            - { name: http, containerPort: 3000 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: relay, labels: { app: relay, tier: hall } }
spec:
  selector: { matchLabels: { app: relay } }
  template:
    metadata: { labels: { app: relay } }
    spec:
      containers:
        - name: main
          args: [serve, relay]
          resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
          env:
            - name: OPERATOR_KEY
              valueFrom: { secretKeyRef: { name: secrets, key: operator_key } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ledger, labels: { app: ledger, tier: hall } }
spec:
  replicas: 2
  selector: { matchLabels: { app: ledger } }
  template:
    metadata: { labels: { app: ledger } }
    spec:
      containers:
        - name: main
          args: [serve, ledger]
          resources: { requests: { cpu: 200m, memory: 256Mi }, limits: { memory: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: registry, labels: { app: registry, tier: hall } }
spec:
  replicas: 2
  selector: { matchLabels: { app: registry } }
  template:
    metadata: { labels: { app: registry } }
    spec:
      containers:
        - name: main
          args: [serve, registry]
          resources: { requests: { cpu: 200m, memory: 192Mi }, limits: { memory: 1Gi } }
          env:
            - name: ADMIN_TOKEN
              valueFrom: { secretKeyRef: { name: secrets, key: admin_token } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: search, labels: { app: search, tier: hall } }
spec:
  selector: { matchLabels: { app: search } }
  template:
    metadata: { labels: { app: search } }
    spec:
      containers:
        - name: main
          args: [serve, search]
          resources: { requests: { cpu: 500m, memory: 768Mi }, limits: { memory: 2Gi } }
          env:
            - name: QDRANT_API_KEY
              valueFrom: { secretKeyRef: { name: secrets, key: qdrant_api_key } }
          volumeMounts:
            - { name: models, mountPath: /data/models }
      volumes:
        - { name: models, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: health-checker, labels: { app: health-checker, tier: hall } }
spec:
  replicas: 2
  selector: { matchLabels: { app: health-checker } }
  template:
    metadata: { labels: { app: health-checker } }
    spec:
      containers:
        - name: main
          args: [serve, health-checker]
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: webhook-dispatcher, labels: { app: webhook-dispatcher, tier: hall } }
spec:
  replicas: 2
  selector: { matchLabels: { app: webhook-dispatcher } }
  template:
    metadata: { labels: { app: webhook-dispatcher } }
    spec:
      containers:
        - name: main
          args: [serve, webhook-dispatcher]
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: connect-agent, labels: { app: connect-agent, tier: hall } }
spec:
  replicas: 2
  selector: { matchLabels: { app: connect-agent } }
  template:
    metadata: { labels: { app: connect-agent } }
    spec:
      containers:
        - name: main
          args: [serve, connect-agent]
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
