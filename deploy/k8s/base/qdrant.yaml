apiVersion: v1
kind: Service
metadata: { name: qdrant, labels: { tier: store } }
spec: { selector: { app: qdrant }, ports: [{ port: 6333 }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: qdrant, labels: { tier: store } }
spec:
  serviceName: qdrant
  selector: { matchLabels: { app: qdrant } }
  template:
    metadata: { labels: { app: qdrant } }
    spec:
      securityContext:
        { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: qdrant/qdrant:v1.18.2-unprivileged
          env:
            - { name: QDRANT__TELEMETRY_DISABLED, value: "true" }
            - name: QDRANT__SERVICE__API_KEY
              valueFrom: { secretKeyRef: { name: secrets, key: qdrant_api_key } }
          readinessProbe:
            httpGet: { path: /readyz, port: 6333 }
          resources: { requests: { cpu: 200m, memory: 512Mi }, limits: { memory: 2Gi } }
          volumeMounts:
            - { name: data, mountPath: /qdrant/storage }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Gi } } }
