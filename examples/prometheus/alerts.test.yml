# promtool test rules examples/prometheus/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a node that is down or not ready, but not one that restarts
    interval: 1m
    input_series:
      - { series: 'up{job="cloakroom", instance="a"}', values: 0x10 }
      - { series: 'cloakroom_ready{job="cloakroom", instance="b"}', values: 0x10 }
      - { series: 'up{job="cloakroom", instance="c"}', values: 1x8 0 0 }
    alert_rule_test:
      - alertname: CloakroomDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, job: cloakroom, instance: a }
            exp_annotations: { summary: a does not accept uploads. See its /readyz and its log. }
          - exp_labels: { severity: critical, job: cloakroom, instance: b }
            exp_annotations: { summary: b does not accept uploads. See its /readyz and its log. }

  - name: an old backlog, unless its outlet is paused
    interval: 1m
    input_series:
      - { series: 'cloakroom_oldest_pending_seconds{outlet="partner"}', values: 7200x10 }
      - { series: 'cloakroom_outlet_paused{outlet="partner"}', values: 0x10 }
      - { series: 'cloakroom_oldest_pending_seconds{outlet="resting"}', values: 7200x10 }
      - { series: 'cloakroom_outlet_paused{outlet="resting"}', values: 1x10 }
      - { series: 'cloakroom_oldest_pending_seconds{outlet="busy"}', values: 600x10 }
    alert_rule_test:
      - alertname: CloakroomDeliveriesStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, outlet: partner }
            exp_annotations: { summary: A delivery to partner has been pending for 2h 0m 0s. }

  - name: one alert for each cause, however many nodes report it
    interval: 1m
    input_series:
      - { series: 'cloakroom_suspended_deliveries{instance="a", outlet="archive", code="folder-missing"}', values: 3400x10 }
      - { series: 'cloakroom_suspended_deliveries{instance="b", outlet="archive", code="folder-missing"}', values: 3400x10 }
    alert_rule_test:
      - { alertname: CloakroomDeliveriesSuspended, eval_time: 4m, exp_alerts: [] }
      - alertname: CloakroomDeliveriesSuspended
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, outlet: archive, code: folder-missing }
            exp_annotations: { summary: 3400 suspended as folder-missing at archive. Retry or terminate them. }

  - name: a disk and a quota that fill up
    interval: 1m
    input_series:
      - { series: 'cloakroom_store_disk_bytes{store="disk"}', values: 110x10 }
      - { series: 'cloakroom_store_min_free_bytes{store="disk"}', values: 10x10 }
      - { series: 'cloakroom_store_disk_free_bytes{store="disk"}', values: 50x5 15x5 }
      - { series: 'cloakroom_store_quota_bytes{store="db"}', values: 100x10 }
      - { series: 'cloakroom_store_quota_used_bytes{store="db"}', values: 50x5 92x5 }
    alert_rule_test:
      - { alertname: CloakroomDiskNearlyFull, eval_time: 5m, exp_alerts: [] }
      - { alertname: CloakroomQuotaNearlyReached, eval_time: 5m, exp_alerts: [] }
      - alertname: CloakroomDiskNearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, store: disk }
            exp_annotations: { summary: The disk of store disk is 95% full. }
      - alertname: CloakroomQuotaNearlyReached
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, store: db }
            exp_annotations: { summary: Store db holds 92% of its quota. }

  - name: transactions that stay prepared
    interval: 1m
    input_series:
      - { series: 'cloakroom_oldest_prepared_seconds{of="nodes"}', values: 0+60x10 }
      - { series: 'cloakroom_oldest_prepared_seconds{of="clients"}', values: 3300+60x10 }
    alert_rule_test:
      - { alertname: CloakroomTransactionInDoubt, eval_time: 2m, exp_alerts: [] }
      - { alertname: CloakroomClientTransactionForgotten, eval_time: 2m, exp_alerts: [] }
      - alertname: CloakroomTransactionInDoubt
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, of: nodes }
            exp_annotations: { summary: "A transaction has waited 10m 0s for a folder, the database or the broker. See cloakroom check." }
      - alertname: CloakroomClientTransactionForgotten
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, of: clients }
            exp_annotations: { summary: A client has left a transaction prepared for 1h 5m 0s. See cloakroom transactions. }
