# Example Prometheus alert rules, for every playground that it scrapes. See installing.md.
groups:
  - name: tagfloor
    rules:
      - alert: PlaygroundDown
        expr: tagfloor_fault{severity="down"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Nobody can play at {{ or $labels.site $labels.instance }}: {{ $labels.code }}"

      - alert: PlaygroundDegraded
        expr: tagfloor_fault{severity="degraded"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ or $labels.site $labels.instance }} has {{ $labels.code }} {{ $labels.device }}"

      # The floor has paused itself: something lies on it, or a crowd stands on it.
      - alert: PlaygroundBlocked
        expr: max without (cause) (tagfloor_paused{cause!="staff"}) == 1
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "The floor at {{ or $labels.site $labels.instance }} is blocked"

      - alert: PlaygroundLeftPaused
        expr: tagfloor_paused{cause="staff"} == 1
        for: 2h
        labels:
          severity: info
        annotations:
          summary: "Staff have left {{ or $labels.site $labels.instance }} paused"

      # Open for over 12 hours of the last four days, with no player. A new box gets three days.
      - alert: PlaygroundUnused
        expr: >-
          sum_over_time(tagfloor_open[4d:10m]) / 6 > 12
          and max_over_time(tagfloor_players[4d]) == 0
          and present_over_time(tagfloor_open[7d] offset 3d)
        labels:
          severity: info
        annotations:
          summary: "{{ or $labels.site $labels.instance }} has been open and unused for days"

      # The box answers, but its file is no longer written.
      - alert: PlaygroundMetricsStale
        expr: changes(tagfloor_written_timestamp_seconds[5m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "tagfloor-venue has stopped at {{ or $labels.site $labels.instance }}"

      # Not for a site that cuts the box's power at night.
      - alert: PlaygroundUnreachable
        expr: >-
          group by (instance, site) (last_over_time(tagfloor_info[7d]))
          unless on (instance) tagfloor_info
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "Nothing is heard of {{ or $labels.site $labels.instance }}"

      - alert: PlaygroundDiskLow
        expr: tagfloor_disk_free_bytes < 1e9
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Under 1 GB is free at {{ or $labels.site $labels.instance }}"

      - alert: GameLogsAboutToBeErased
        expr: tagfloor_fault{code="erasure-pending"}
        labels:
          severity: warning
        annotations:
          summary: "Check the date and [log] at {{ or $labels.site $labels.instance }}"

      - alert: ProjectorNeedsMaintenance
        expr: tagfloor_fault{code="projector-warning"}
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "Projector {{ $labels.device }} at {{ or $labels.site $labels.instance }} asks for maintenance"

      # Put in the life of your lamp.
      - alert: ProjectorLampOld
        expr: tagfloor_projector_lamp_seconds / 3600 > 4000
        labels:
          severity: info
        annotations:
          summary: "Projector {{ $labels.projector }} at {{ or $labels.site $labels.instance }} needs a new lamp"
