apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: lockstep
spec:
  # Built from deploy/Dockerfile. Put your registry in front.
  image: lockstep:0.1.0
  flinkVersion: v2_2
  serviceAccount: flink
  flinkConfiguration:
    env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-exports=java.base/sun.net.util=ALL-UNNAMED
    taskmanager.numberOfTaskSlots: "2"
    taskmanager.memory.managed.fraction: "0"
    taskmanager.memory.task.off-heap.size: 512m
    execution.checkpointing.interval: 30 s
    execution.checkpointing.dir: file:///flink-data/checkpoints
    execution.checkpointing.savepoint-dir: file:///flink-data/savepoints
    execution.checkpointing.tolerable-failed-checkpoints: "2147483647"
    web.submit.enable: "false"
    web.cancel.enable: "false"
    high-availability.type: kubernetes
    high-availability.storageDir: file:///flink-data/ha
    # For prometheus/alerts.yml. It listens on port 9249 of every interface, with no authentication.
    # metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
  jobManager:
    replicas: 2
    resource:
      cpu: 0.5
      memory: 1536m
  taskManager:
    resource:
      cpu: 2
      memory: 4096m
  job:
    jarURI: local:///opt/flink/usrlib/lockstep-job.jar
    entryClass: dev.lockstep.pipeline.job.LockstepJob
    args:
      - --kafka
      - kafka-kafka-bootstrap:9093
      - --kafka-config
      - /etc/lockstep/kafka.properties
      - --profiles
      - /etc/lockstep/profiles.yml
    parallelism: 2
    upgradeMode: savepoint
    state: running
  podTemplate:
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        runAsGroup: 9999
        fsGroup: 9999
      containers:
        - name: flink-main-container
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          # Every variable that profiles.yml reads, and the secrets that models use.
          envFrom:
            - secretRef:
                name: lockstep-warehouses
          env:
            - name: KAFKA_USER
              value: lockstep-job
            - name: KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: lockstep-job, key: password}
            - name: KAFKA_CA
              valueFrom:
                secretKeyRef: {name: kafka-cluster-ca-cert, key: ca.crt}
          volumeMounts:
            - {name: settings, mountPath: /etc/lockstep, readOnly: true}
            - {name: data, mountPath: /flink-data}
      volumes:
        - name: settings
          configMap:
            name: lockstep
        - name: data
          persistentVolumeClaim:
            claimName: lockstep-flink
