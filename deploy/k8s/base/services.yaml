# Point your Ingress or load balancer at the gateway. The rest are headless: their names list
# every ready pod, and callers spread calls over them.
apiVersion: v1
kind: Service
metadata: { name: gateway }
spec: { selector: { app: gateway }, ports: [{ name: http, port: 80, targetPort: http }] }
---
apiVersion: v1
kind: Service
metadata: { name: relay }
spec: { clusterIP: None, selector: { app: relay }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: ledger }
spec: { clusterIP: None, selector: { app: ledger }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: registry }
spec: { clusterIP: None, selector: { app: registry }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: search }
spec: { clusterIP: None, selector: { app: search }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: health-checker }
spec: { clusterIP: None, selector: { app: health-checker }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: webhook-dispatcher }
spec: { clusterIP: None, selector: { app: webhook-dispatcher }, ports: [{ name: grpc, port: 50051 }] }
---
apiVersion: v1
kind: Service
metadata: { name: connect-agent }
spec: { clusterIP: None, selector: { app: connect-agent }, ports: [{ name: grpc, port: 50051 }] }
