# What the tests' cluster adds to deploy/flink.yaml.
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1

# Flink's start scripts would work these out.
taskmanager.cpu.cores: 1.0
taskmanager.memory.task.heap.size: 512m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.network.min: 16m
taskmanager.memory.network.max: 16m
taskmanager.memory.managed.size: 0m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m

# The job spreads over both TaskManagers, and either can take all of it.
taskmanager.numberOfTaskSlots: 3
taskmanager.load-balance.mode: SLOTS

# Failures are noticed and mended in seconds.
execution.checkpointing.interval: 1 s
heartbeat.interval: 500 ms
heartbeat.timeout: 5 s
cluster.registration.error-delay: 500 ms
cluster.registration.refused-registration-delay: 500 ms
cluster.registration.max-timeout: 2 s
restart-strategy.exponential-delay.initial-backoff: 200 ms
restart-strategy.exponential-delay.max-backoff: 1 s
web.refresh-interval: 100
