# One server with no standby. For more than a trial, use the managed overlay.
apiVersion: v1
kind: Service
metadata: { name: postgres, labels: { tier: store } }
spec: { selector: { app: postgres }, ports: [{ port: 5432 }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres, labels: { tier: store } }
spec:
  serviceName: postgres
  selector: { matchLabels: { app: postgres } }
  template:
    metadata: { labels: { app: postgres } }
    spec:
      securityContext: { runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: postgres:17.6-bookworm
          args: [-c, max_connections=300]
          env:
            - { name: POSTGRES_USER, value: guildhall }
            - { name: PGDATA, value: /var/lib/postgresql/data/pgdata }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: secrets, key: postgres_password } }
          readinessProbe:
            exec: { command: [pg_isready, -h, 127.0.0.1, -U, guildhall] }
            # With the default of 1 s, a busy node would take the only server out of its Service.
            timeoutSeconds: 5
          resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 4Gi } }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        # Parallel queries fail once they outgrow a container's own 64 MiB.
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } }
