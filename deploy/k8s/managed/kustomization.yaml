# The hall on a Postgres, NATS and Qdrant that run elsewhere. Put their addresses below, and their
# credentials in ../base/secrets: database_url, qdrant_api_key, and the NATS token as cluster_secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: guildhall

resources:
  - ../base

patches:
  - target: { labelSelector: tier=store }
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: { name: any }

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NATS_URL=tls://nats.example:4222
      - QDRANT_URL=https://qdrant.example:6333
