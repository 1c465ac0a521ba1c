# Every node reports the same backlog and stores, so `max without (instance)` merges them into one alert.
groups:
  - name: cloakroom
    rules:
      - alert: CloakroomDown
        expr: up{job="cloakroom"} == 0 or cloakroom_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not accept uploads. See its /readyz and its log."

      - alert: CloakroomWarning
        expr: cloakroom_warnings > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has a problem that needs an operator. Run cloakroom status."

      # Set the threshold (3600 seconds) above your longest delivery. Paused outlets are excluded.
      - alert: CloakroomDeliveriesStuck
        expr: max without (instance) (cloakroom_oldest_pending_seconds > 3600 unless cloakroom_outlet_paused == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A delivery to {{ $labels.outlet }} has been pending for {{ $value | humanizeDuration }}."

      # The delay gives a rule time to retry or terminate the deliveries first.
      - alert: CloakroomDeliveriesSuspended
        expr: max without (instance) (cloakroom_suspended_deliveries) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} suspended as {{ $labels.code }}{{ with $labels.outlet }} at {{ . }}{{ end }}. Retry or terminate them."

      # Uploads stop at minFree, so that counts as full.
      - alert: CloakroomDiskNearlyFull
        expr: >-
          max without (instance) (
            (cloakroom_store_disk_bytes - cloakroom_store_disk_free_bytes)
            / clamp_min(cloakroom_store_disk_bytes - cloakroom_store_min_free_bytes, 1)) > 0.9
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The disk of store {{ $labels.store }} is {{ $value | humanizePercentage }} full."

      - alert: CloakroomQuotaNearlyReached
        expr: max without (instance) (cloakroom_store_quota_used_bytes / cloakroom_store_quota_bytes) > 0.9
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Store {{ $labels.store }} holds {{ $value | humanizePercentage }} of its quota."

      - alert: CloakroomTransactionInDoubt
        expr: max without (instance) (cloakroom_oldest_prepared_seconds{of="nodes"}) > 120
        labels: { severity: critical }
        annotations:
          summary: "A transaction has waited {{ $value | humanizeDuration }} for a folder, the database or the broker. See cloakroom check."

      - alert: CloakroomClientTransactionForgotten
        expr: max without (instance) (cloakroom_oldest_prepared_seconds{of="clients"}) > 3600
        labels: { severity: warning }
        annotations:
          summary: "A client has left a transaction prepared for {{ $value | humanizeDuration }}. See cloakroom transactions."
