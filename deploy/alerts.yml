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
          summary: "Nobody can play at {{ $labels.instance }}: {{ $labels.code }}"

      - alert: PlaygroundDegraded
        expr: tagfloor_fault{severity="degraded"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.code }} {{ $labels.device }}"

      # The box answers, but its file is no longer written.
      - alert: PlaygroundMetricsStale
        expr: changes(tagfloor_written_timestamp_seconds[5m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "tagfloor-venue has stopped at {{ $labels.instance }}"

      # Not for a site that cuts the box's power at night.
      - alert: PlaygroundUnreachable
        expr: >-
          group by (instance) (last_over_time(tagfloor_info[7d]))
          unless group by (instance) (tagfloor_info)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "Nothing is heard of {{ $labels.instance }}"

      - alert: PlaygroundDiskLow
        expr: tagfloor_disk_free_bytes < 1e9
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Under 1 GB is free at {{ $labels.instance }}"

      - alert: GameLogsAboutToBeErased
        expr: tagfloor_fault{code="erasure-pending"}
        labels:
          severity: warning
        annotations:
          summary: "Check the date and [log] at {{ $labels.instance }}"

      - alert: ProjectorNeedsMaintenance
        expr: tagfloor_fault{code="projector-warning"}
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "Projector {{ $labels.device }} at {{ $labels.instance }} asks for maintenance"

      # Put in the life of your lamp.
      - alert: ProjectorLampOld
        expr: tagfloor_projector_lamp_seconds / 3600 > 4000
        labels:
          severity: info
        annotations:
          summary: "Projector {{ $labels.projector }} at {{ $labels.instance }} needs a new lamp"
