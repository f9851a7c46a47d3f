# Prometheus can load this file as it is. docs/monitoring.md says what to do about each alert.
groups:
  - name: nodekeel
    rules:
      - alert: NodekeelDown
        expr: absent(nodekeel_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Nodekeel can be scraped.
      - alert: NodekeelHasNoLeader
        expr: max by (autoscaler) (nodekeel_leader) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.autoscaler }} leads, so nothing is scaled.
      - alert: NodekeelHasProblems
        expr: max by (autoscaler) (nodekeel_problems) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.autoscaler }} reports {{ $value }} problems. nodekeel status lists them."
      - alert: NodekeelPodWaitsLong
        # A full queue is meant to make pods wait.
        expr: max by (autoscaler, reason) (nodekeel_pods_oldest_wait_seconds{reason!="queue_limit"}) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A pod has waited {{ $value | humanizeDuration }} for a node, with the reason {{ $labels.reason }}.
      - alert: NodekeelGroupCannotGrow
        expr: max by (autoscaler, group) (nodekeel_group_growth_blocked) == 1
        for: 45m
        labels: {severity: warning}
        annotations:
          summary: Group {{ $labels.group }} is backed off, paused or unreadable.
      - alert: NodekeelNodesBootSlowly
        expr: max by (autoscaler, group) (nodekeel_group_boot_time_seconds) > 720
        for: 5m
        labels: {severity: info}
        annotations:
          summary: A node of group {{ $labels.group }} took {{ $value | humanizeDuration }} to become ready.
      - alert: NodekeelCloudCallsFail
        expr: >
          sum by (autoscaler, operation) (rate(nodekeel_cloud_calls_seconds_count{outcome!="ok"}[15m]))
          / sum by (autoscaler, operation) (rate(nodekeel_cloud_calls_seconds_count[15m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.operation }} calls to the cloud fail."
      - alert: NodekeelPassesAreSlow
        expr: >
          sum by (autoscaler) (rate(nodekeel_pass_duration_seconds_sum[15m]))
          / sum by (autoscaler) (rate(nodekeel_pass_duration_seconds_count[15m])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A pass of {{ $labels.autoscaler }} takes {{ $value | humanizeDuration }} on average.
      - alert: NodekeelGpusAreIdle
        expr: >
          max by (autoscaler, group) (nodekeel_group_idle_gpus) >= 8
          and max by (autoscaler, group) (nodekeel_group_idle_gpus / nodekeel_group_gpus) > 0.5
        for: 3h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} GPUs of group {{ $labels.group }}, over half of them, are idle."
