# guildhall init --cluster deploy/k8s/base/secrets && kubectl apply -k deploy/k8s/base
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: guildhall

resources:
  - namespace.yaml
  - deployments.yaml
  - services.yaml
  - autoscalers.yaml
  - disruption-budgets.yaml
  - network-policies.yaml
  - postgres.yaml
  - nats.yaml
  - qdrant.yaml
  - jaeger.yaml

patches:
  - path: every-pod.yaml
    target: { kind: Deployment|StatefulSet }
  - path: every-part.yaml
    target: { kind: Deployment, labelSelector: tier=hall }
  - path: every-service.yaml
    target: { kind: Deployment, labelSelector: "tier=hall,app!=gateway" }

# Build the Dockerfile, push it, and name it here.
images:
  - { name: guildhall, newName: guildhall, newTag: 0.1.0 }

configMapGenerator:
  - name: settings
    literals:
      - NATS_URL=nats://nats:4222
      - QDRANT_URL=http://qdrant:6333
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318
      - OTEL_TRACES_SAMPLER=parentbased_traceidratio
      - OTEL_TRACES_SAMPLER_ARG=0.1
      - STOP_DELAY_MS=5000

secretGenerator:
  - name: secrets
    files:
      - secrets/operator_key
      - secrets/admin_token
      - secrets/cluster_secret
      - secrets/database_url
      - secrets/postgres_password
      - secrets/qdrant_api_key
      - secrets/nats.conf
