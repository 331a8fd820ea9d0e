# What the gateway and the seven services share.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  # Callers look a service up again when a connection ends, and DNS may answer from a cache for 30 s.
  minReadySeconds: 30
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { tier: hall }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 35
      securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: main
          image: guildhall
          securityContext: { readOnlyRootFilesystem: true }
          envFrom:
            - configMapRef: { name: settings }
          env:
            - name: CLUSTER_SECRET
              valueFrom: { secretKeyRef: { name: secrets, key: cluster_secret } }
          ports:
            - { name: ops, containerPort: 9464 }
          # The port opens before migrations run, so a long one does not fail the liveness probe.
          startupProbe:
            httpGet: { path: /livez, port: ops }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /livez, port: ops }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: ops }
            periodSeconds: 3
            timeoutSeconds: 3
