# For `promtool test rules`. "night" is closed and well, "hall" is ill, and "gone" loses its power.
rule_files: [../../deploy/alerts.yml]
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
