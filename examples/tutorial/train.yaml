# Three workers of eight GPUs each, which are of no use unless all of them run.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completions: 3
  parallelism: 3
  template:
    metadata:
      annotations: {nodekeel.io/gang: train, nodekeel.io/gang-size: "3"}
    spec:
      restartPolicy: Never
      containers:
        - name: worker
          image: example.com/trainer
          resources:
            limits: {nvidia.com/gpu: 8, cpu: 90, memory: 720Gi}
