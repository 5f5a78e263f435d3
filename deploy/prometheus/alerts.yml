# Needs Flink's Prometheus reporter, which is off by default. docs/operations.md says what to do about each alert.
groups:
  - name: lockstep
    rules:
      - alert: LockstepDown
        expr: absent(flink_taskmanager_job_task_operator_numRecordsIn{job_name="lockstep"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The Lockstep job is not running. Requests wait in Kafka.

      - alert: LockstepRestarting
        expr: increase(flink_jobmanager_job_numRestarts{job_name="lockstep"}[15m]) > 3
        labels: {severity: critical}
        annotations:
          summary: The Lockstep job keeps restarting, and each restart interrupts its statements.

      - alert: LockstepBehind
        expr: sum by (operator_name) (flink_taskmanager_job_task_operator_pendingRecords{job_name="lockstep"}) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.operator_name }} is {{ $value }} records behind Kafka."

      - alert: LockstepNotCheckpointing
        expr: changes(flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="lockstep"}[15m]) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No checkpoint completes, so the next restart will read more of the log.

      - alert: LockstepWarehouseUnreachable
        expr: max by (target) (flink_taskmanager_job_task_operator_target_delayed{job_name="lockstep"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.target }} does not answer. Its work waits."

      - alert: LockstepModelFailed
        expr: sum by (target) (increase(flink_taskmanager_job_task_operator_target_outcome_changesets{job_name="lockstep", outcome="failed"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A model failed on {{ $labels.target }}."

      - alert: LockstepRefusedInput
        expr: sum(increase(flink_taskmanager_job_task_operator_refused{job_name="lockstep"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The job refused a record. It is in lockstep.dead-letter, with the reason.

      - alert: LockstepRetrying
        expr: sum by (target) (increase(flink_taskmanager_job_task_operator_target_retries{job_name="lockstep"}[15m])) > 20
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} turns many statements away, or their replies are lost."

      - alert: LockstepNeverIdle
        expr: max by (target) (flink_taskmanager_job_task_operator_target_openDeployments{job_name="lockstep"}) > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} has had a deployment open for six hours."

      - alert: LockstepChangeHeld
        expr: max by (target) (flink_taskmanager_job_task_operator_target_held{job_name="lockstep"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} changes wait for approval on {{ $labels.target }}."

      - alert: LockstepDrift
        expr: max by (target) (flink_taskmanager_job_task_operator_target_drifted{job_name="lockstep"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} relations on {{ $labels.target }} no longer match their models."
