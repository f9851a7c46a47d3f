group-defaults:
  unneeded-time: 0s
