apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: gateway }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: gateway } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: relay }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: relay } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: ledger }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: ledger } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: registry }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: registry } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: search }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: search } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: health-checker }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: health-checker } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: webhook-dispatcher }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: webhook-dispatcher } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: connect-agent }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: connect-agent } } }
