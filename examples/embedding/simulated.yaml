# For a test cluster: the simulated cloud, whose machines become fake nodes.
provider:
  name: simulated
  groups-file: groups.csv
cloud:
  busy-refresh-interval: 1s
