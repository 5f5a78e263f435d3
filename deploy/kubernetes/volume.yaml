# Checkpoints, savepoints and high-availability data. Every Flink pod mounts it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lockstep-flink
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 20Gi
