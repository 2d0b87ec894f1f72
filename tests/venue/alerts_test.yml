# For `promtool test rules`. "night" is closed and well, "hall" is ill, and "gone" loses its power.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 1m
    input_series:
      - { series: 'tagfloor_info{instance="night",version="1"}', values: 1x10 stale }
      - { series: 'tagfloor_info{instance="night",version="2"}', values: _x10 1x80 }
      - { series: 'tagfloor_written_timestamp_seconds{instance="night"}', values: 0+60x90 }
      - { series: 'tagfloor_fault{instance="night",code="starting",severity="down"}', values: 1x2 stale }
      - { series: 'tagfloor_disk_free_bytes{instance="night"}', values: 9000000000x90 }
      - { series: 'tagfloor_projector_lamp_seconds{instance="night",projector="a"}', values: 3600000x90 }
      - { series: 'tagfloor_written_timestamp_seconds{instance="hall"}', values: 5x90 }
      - { series: 'tagfloor_fault{instance="hall",code="no-sensors",severity="down"}', values: 1x90 }
      - { series: 'tagfloor_fault{instance="hall",code="sensor-hung",severity="degraded"}', values: 1x90 }
      - { series: 'tagfloor_fault{instance="hall",code="projector-warning",severity="note"}', values: 1x90 }
      - { series: 'tagfloor_disk_free_bytes{instance="hall"}', values: 5000000x90 }
      - { series: 'tagfloor_projector_lamp_seconds{instance="hall",projector="a"}', values: 18000000x90 }
      - { series: 'tagfloor_info{instance="gone",version="1"}', values: 1x10 stale }
    promql_expr_test:
      - expr: count by (instance) (count_over_time(ALERTS{alertstate="firing"}[80m]))
        eval_time: 80m
        exp_samples:
          - { labels: '{instance="hall"}', value: 6 }
          - { labels: '{instance="gone"}', value: 1 }

  # "mat" is blocked by turns for two causes, "fall" pauses briefly, and staff forget "lunch".
  - interval: 1m
    input_series:
      - { series: 'tagfloor_paused{instance="mat",site="North hall",cause="someone_down"}', values: 1x10 0x20 }
      - { series: 'tagfloor_paused{instance="mat",site="North hall",cause="crowded"}', values: 0x10 1x20 }
      - { series: 'tagfloor_paused{instance="fall",cause="someone_down"}', values: 1x10 0x5 1x15 }
      - { series: 'tagfloor_paused{instance="lunch",cause="staff"}', values: 1x130 }
    alert_rule_test:
      - alertname: PlaygroundBlocked
        eval_time: 25m
        exp_alerts:
          - exp_labels: { instance: mat, site: North hall, severity: warning }
            exp_annotations: { summary: The floor at North hall is blocked }
      - { alertname: PlaygroundLeftPaused, eval_time: 110m }
      - alertname: PlaygroundLeftPaused
        eval_time: 125m
        exp_alerts:
          - exp_labels: { instance: lunch, cause: staff, severity: info }
            exp_annotations: { summary: Staff have left lunch paused }

  # Nobody comes to "idle". "used" has one game, "holiday" closes after a day, and "new" is new.
  - interval: 5m
    input_series:
      - { series: 'tagfloor_open{instance="idle"}', values: 1x96 0x190 1x96 0x500 }
      - { series: 'tagfloor_players{instance="idle"}', values: 0x880 }
      - { series: 'tagfloor_open{instance="used"}', values: 1x880 }
      - { series: 'tagfloor_players{instance="used"}', values: 0x100 6 0x780 }
      - { series: 'tagfloor_open{instance="holiday"}', values: 1x96 0x790 }
      - { series: 'tagfloor_players{instance="holiday"}', values: 0x880 }
      - { series: 'tagfloor_open{instance="new"}', values: _x500 1x380 }
      - { series: 'tagfloor_players{instance="new"}', values: _x500 0x380 }
    alert_rule_test:
      - alertname: PlaygroundUnused
        eval_time: 73h
        exp_alerts:
          - exp_labels: { instance: idle, severity: info }
            exp_annotations: { summary: idle has been open and unused for days }
