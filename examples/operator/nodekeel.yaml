# The example provider; examples/README.md says how to give it a pool.
provider:
  name: acme
  folder: pools
