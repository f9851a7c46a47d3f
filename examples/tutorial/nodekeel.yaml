provider:
  name: simulated
  groups-file: examples/tutorial/groups.csv
limits:
  max-gpus: 32
group-defaults:
  unneeded-time: 10s   # ten minutes by default
cloud:
  busy-refresh-interval: 1s
scale-down:
  settle-time: 1s
