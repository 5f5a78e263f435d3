# The image of both the JobManager and the TaskManagers. From the repository's root:
#   mvn -DskipTests -pl jobs/pipeline -am package
#   docker build -f deploy/Dockerfile -t lockstep:0.1.0 .
FROM flink:2.2.1-java17

USER root
RUN install -d -o flink -g flink -m 0700 /flink-data
USER flink

# The image's entry point edits this file, so it cannot be mounted read-only.
COPY --chown=flink:flink deploy/flink.yaml /opt/flink/conf/config.yaml
COPY --chown=flink:flink jobs/pipeline/target/lockstep-job.jar /opt/flink/usrlib/lockstep-job.jar
