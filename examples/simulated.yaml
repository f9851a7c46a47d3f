# For a test cluster, from the repository's root: bin/nodekeel run --config examples/simulated.yaml
provider:
  name: simulated
  groups-file: examples/workload/groups.csv
group-defaults:
  unneeded-time: 1m
