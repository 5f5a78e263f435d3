# The topics, for a Strimzi cluster named kafka.
---
# One partition gives requests one order. The log keeps all that was admitted, so these may expire.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: lockstep.model-config
  labels:
    strimzi.io/cluster: kafka
spec:
  partitions: 1
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: 604800000
    retention.bytes: -1
    min.insync.replicas: 2
    max.message.bytes: 100663296
---
# Hints only.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: lockstep.catalog-change
  labels:
    strimzi.io/cluster: kafka
spec:
  partitions: 1
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: 604800000
    retention.bytes: -1
    min.insync.replicas: 2
    max.message.bytes: 100663296
---
# The history. It must never expire, be compacted or change its number of partitions.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: lockstep.log
  labels:
    strimzi.io/cluster: kafka
spec:
  partitions: 1
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: -1
    retention.bytes: -1
    min.insync.replicas: 2
    max.message.bytes: 100663296
---
# For consumers, keyed by schema.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: lockstep.changesets
  labels:
    strimzi.io/cluster: kafka
spec:
  partitions: 4
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: 2592000000
    retention.bytes: -1
    min.insync.replicas: 2
    max.message.bytes: 100663296
---
# Refused records.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: lockstep.dead-letter
  labels:
    strimzi.io/cluster: kafka
spec:
  partitions: 1
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: 2592000000
    retention.bytes: -1
    min.insync.replicas: 2
    max.message.bytes: 100663296
