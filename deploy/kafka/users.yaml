# The least rights, for a Strimzi cluster named kafka. Lockstep joins no consumer group and uses no transactions.
---
# The Flink job, and the only writer of the log.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lockstep-job
  labels:
    strimzi.io/cluster: kafka
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: lockstep.model-config}
        operations: [Read]
      - resource: {type: topic, name: lockstep.catalog-change}
        operations: [Read]
      - resource: {type: topic, name: lockstep.log}
        operations: [Read, Write, DescribeConfigs]
      - resource: {type: topic, name: lockstep.changesets}
        operations: [Write, DescribeConfigs]
      - resource: {type: topic, name: lockstep.dead-letter}
        operations: [Write, DescribeConfigs]
---
# apply, run, approve, cancel and rollback. It can run any SQL that the job's warehouse user can.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lockstep-deployer
  labels:
    strimzi.io/cluster: kafka
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: lockstep.model-config}
        operations: [Write]
      - resource: {type: topic, name: lockstep.log}
        operations: [Read]
---
# status, history, tail and replay, and programs that follow the results.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lockstep-auditor
  labels:
    strimzi.io/cluster: kafka
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: lockstep.log}
        operations: [Read]
      - resource: {type: topic, name: lockstep.changesets}
        operations: [Read]
      - resource: {type: topic, name: lockstep.dead-letter}
        operations: [Read]
---
# Whatever reports outside changes to the warehouse.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lockstep-watcher
  labels:
    strimzi.io/cluster: kafka
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: lockstep.catalog-change}
        operations: [Write]
