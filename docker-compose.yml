# Lockstep, Kafka, Flink and ClickHouse on one machine. See docs/operations.md.
#   mvn -DskipTests -pl jobs/pipeline -am package
#   CLICKHOUSE_PASSWORD=... docker compose up --build --wait
name: lockstep

x-clickhouse-login: &clickhouse-login
  CLICKHOUSE_USER: lockstep
  CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?choose a password for the ClickHouse user lockstep}

x-flink: &flink
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment:
    <<: *clickhouse-login
    CLICKHOUSE_HOST: localhost
    CLICKHOUSE_PORT: "8123"
    JOB_MANAGER_RPC_ADDRESS: jobmanager
  volumes:
    - flink:/flink-data
    - ./deploy/job:/etc/lockstep:ro

x-patience: &patience
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 90s

services:
  kafka:
    image: apache/kafka:4.2.2
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *patience
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]

  clickhouse:
    image: clickhouse/clickhouse-server:26.7.5.10
    restart: unless-stopped
    ports:
      - 127.0.0.1:8123:8123
    environment:
      <<: *clickhouse-login
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: "1"
    ulimits:
      nofile: 262144
    volumes:
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      <<: *patience
      test: [CMD, clickhouse-client, --query, SELECT 1]

  # In application mode the JobManager runs the job itself, so nothing is submitted to it.
  jobmanager:
    <<: *flink
    command:
      - standalone-job
      - --job-classname
      - dev.lockstep.pipeline.job.LockstepJob
      - --kafka
      - kafka:19092
      - --profiles
      - /etc/lockstep/profiles.yml
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      kafka:
        condition: service_healthy
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, "wget -qO- http://127.0.0.1:8081/jobs | grep -q RUNNING"]

  taskmanager:
    <<: *flink
    command: [taskmanager]
    # A warehouse is known by its address. On ClickHouse's network it is localhost:8123, as it is for commands on the host.
    network_mode: service:clickhouse
    depends_on:
      clickhouse:
        condition: service_healthy
        restart: true
      jobmanager:
        condition: service_started
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, "wget -qO- http://jobmanager:8081/taskmanagers | grep -q slotsNumber"]

volumes:
  kafka:
  clickhouse:
  flink:
