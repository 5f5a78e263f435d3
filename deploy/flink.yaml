# Flink's settings in the image. The Kubernetes operator hides this file, so kubernetes/flink-deployment.yaml repeats them.
env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-exports=java.base/sun.net.util=ALL-UNNAMED

parallelism.default: 2
taskmanager.numberOfTaskSlots: 2
jobmanager.memory.process.size: 1536m
taskmanager.memory.process.size: 4096m
# State lives on the heap, and Kafka copies each record through a direct buffer of its size.
taskmanager.memory.managed.fraction: 0
taskmanager.memory.task.off-heap.size: 512m

execution.checkpointing.interval: 30 s
execution.checkpointing.dir: file:///flink-data/checkpoints
execution.checkpointing.savepoint-dir: file:///flink-data/savepoints
# Checkpoints only shorten restarts, so a failed one is no reason to interrupt a statement.
execution.checkpointing.tolerable-failed-checkpoints: 2147483647

web.submit.enable: false
web.cancel.enable: false
