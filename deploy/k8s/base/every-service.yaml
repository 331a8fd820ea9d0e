# What the seven services have and the gateway does not.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - name: DATABASE_URL
              valueFrom: { secretKeyRef: { name: secrets, key: database_url } }
          ports:
            - { name: grpc, containerPort: 50051 }
