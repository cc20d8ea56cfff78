# Alert rules for Waybill. Copy this file, and fit its thresholds to your traffic.
#
# Every replica reports the same figures of the broker and the store, so gauges are joined with max, and never with sum.
# A migrating subscription has a series on each broker, so its gauges are grouped by broker.
# A gauge that has lost its figure is NaN, which max passes over and which meets no threshold.
# docs/guides/monitoring.md#alerts says how to install them, and docs/reference/metrics.md#alerts when each fires.
groups:
  - name: waybill
    rules:
      # A single burst stops counting as growth after 10 minutes, before this can fire.
      - alert: WaybillBacklogGrowing
        expr: |
          max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (max_over_time(waybill_subscription_backlog[5m]))
          - max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (max_over_time(waybill_subscription_backlog[5m] offset 10m))
          > 100
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The backlog of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} keeps growing
          description: It grew by {{ $value | humanize }} messages in 10 minutes. Add workers, or look for a hot key.

      # With no deliveries, RabbitMQ and SQS give no age, and the alert on retention cannot fire.
      - alert: WaybillBacklogStalled
        expr: |
          max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (waybill_subscription_backlog) > 0
          and sum by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (increase(messaging_client_consumed_messages_total[5m])) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Nothing of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} is being delivered
          description: '{{ $value | humanize }} messages wait. The subscription is paused, or its handlers are stuck.'

      # The broker's own figure counts where there is one. `>= 0` leaves out NaN, which `or` would take for a figure.
      - alert: WaybillBacklogNearingRetention
        expr: |
          (
            max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
              (waybill_subscription_oldest_age_seconds) >= 0
            or max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
              (max_over_time(waybill_subscription_delivery_age_seconds[5m]))
          )
          / max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (max_over_time(waybill_subscription_retention_seconds[5m]))
          > 0.5
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The backlog of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} is nearing its retention
          description: Messages have waited for {{ $value | humanizePercentage }} of it. Past it, the broker may delete them.

      - alert: WaybillDeadLetters
        expr: |
          sum by (job, waybill_namespace, messaging_destination_name, messaging_consumer_group_name, waybill_reason)
            (increase(waybill_handler_dead_letters_total[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} has new dead letters'
          description: The reason is {{ $labels.waybill_reason }}. Read them with `waybill dlq list`.

      # This also finds those that the broker made itself, that a process stored before its first scrape, or that park a key.
      - alert: WaybillDeadLettersWaiting
        expr: |
          max by (job, waybill_namespace, waybill_broker, messaging_destination_name, messaging_consumer_group_name)
            (max_over_time(waybill_subscription_dead_letters[5m])) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Nobody has seen to the dead letters of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }}
          description: There are {{ $value | humanize }}. Redrive or purge them with `waybill dlq`.

      # The figure is the store's, so it is not grouped by broker. A key counts until its last parked message has run.
      - alert: WaybillKeysParked
        expr: |
          max by (job, waybill_namespace, messaging_destination_name, messaging_consumer_group_name)
            (waybill_subscription_parked_keys) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Keys of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} are parked
          description: '{{ $value | humanize }} keys wait until their dead letters are redriven or purged. `waybill dlq list` shows them.'

      # A rolling deploy ends this by replacing the process. By default, dead letters begin 10 minutes after a type was first met.
      - alert: WaybillUnknownTypes
        expr: |
          max by (job, waybill_namespace, messaging_destination_name, messaging_consumer_group_name)
            (waybill_subscription_unknown_types) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A worker of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} has met types that it does not know
          description: Its log names them. Deploy workers that handle or ignore them, and then redrive the dead letters with the reason unknown-type.

      # Only on SQS, where a running worker renews dead letters. With the last worker its gauges go too, so this counts down
      # from the last reading. Prometheus must keep 14 days, as it does by default. It groups by the kind of broker,
      # so that a last reading under an earlier address does not count down by itself.
      - alert: WaybillDeadLettersExpiring
        expr: |
          last_over_time((max by (job, waybill_namespace, messaging_system, messaging_destination_name, messaging_consumer_group_name)
            (waybill_subscription_dead_letters_expire_in_seconds >= 0) + time())[14d:5m]) - time() < 3 * 86400
          and last_over_time((max by (job, waybill_namespace, messaging_system, messaging_destination_name, messaging_consumer_group_name)
            (waybill_subscription_dead_letters) >= 0)[14d:5m]) > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: The broker may soon delete dead letters of {{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }}
          description: They may have only {{ $value | humanizeDuration }} left. Run a worker, or redrive them with `waybill dlq`.

      # A burst after a crash or a rebalance is routine, and has left the window before this can fire.
      - alert: WaybillDuplicateRateHigh
        expr: |
          (
            sum by (job, waybill_namespace, messaging_destination_name, messaging_consumer_group_name)
              (increase(waybill_handler_duplicates_total[5m])) > 10
          )
          / sum by (job, waybill_namespace, messaging_destination_name, messaging_consumer_group_name)
            (increase(messaging_client_consumed_messages_total[5m]))
          > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.messaging_destination_name }}{{ with $labels.messaging_consumer_group_name }} (group {{ . }}){{ end }} gets unusually many duplicates'
          description: '{{ $value | humanizePercentage }} of deliveries. Look for lost leases, or for ids that are not unique.'

      - alert: WaybillSendDuplicateRateHigh
        expr: |
          (
            sum by (job, waybill_namespace, messaging_destination_name) (increase(waybill_send_duplicates_total[5m])) > 10
          )
          / sum by (job, waybill_namespace, messaging_destination_name) (increase(messaging_client_sent_messages_total[5m]))
          > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The broker drops unusually many sends of {{ $labels.messaging_destination_name }} as duplicates
          description: '{{ $value | humanizePercentage }} of sends. Look for resends, or for ids that are not unique.'

      - alert: WaybillOutboxStalled
        expr: |
          max by (job, waybill_namespace, waybill_service) (waybill_outbox_oldest_age_seconds) > 60
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The outbox of {{ $labels.waybill_service }} is not being relayed
          description: Its oldest message has waited for {{ $value | humanizeDuration }}. Check the broker, and that a relay runs.

      - alert: WaybillOutboxRowsSetAside
        expr: |
          max by (job, waybill_namespace, waybill_service) (max_over_time(waybill_outbox_set_aside[5m])) > 0
        labels:
          severity: critical
        annotations:
          summary: The broker refused committed messages of {{ $labels.waybill_service }}
          description: '{{ $value | humanize }} rows are set aside, and later rows of their keys wait. `waybill outbox list` says why.'

      - alert: WaybillOutboxRowsStranded
        expr: |
          max by (job, waybill_namespace, waybill_service) (waybill_outbox_stranded) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No relay serves committed messages in the outbox that {{ $labels.waybill_service }} uses
          description: '{{ $value | humanize }} rows are for a broker on which no relay runs. `waybill outbox list` names it.'

      - alert: WaybillStatsUnavailable
        expr: |
          min by (job, waybill_namespace, waybill_service) (waybill_stats_problems) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No replica of {{ $labels.waybill_service }} can read all its figures
          description: The alerts on backlogs or on the outbox are blind meanwhile. `waybill stats` gives the cause.
