# Alerts on a pool. They use only the series that both sluice-opentelemetry and jmx-exporter.yml give.
# Test a change with: promtool test rules alerts-test.yml
groups:
  - name: sluice
    rules:
      - alert: SluiceDatabaseUnavailable
        expr: |
          sum by (job, instance, db_client_connection_pool_name) (increase(sluice_login_failures_total[2m])) > 0
          unless
          sum by (job, instance, db_client_connection_pool_name) (increase(db_client_connection_create_time_seconds_count[2m])) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.db_client_connection_pool_name }} cannot log in to its database.
          description: The database is down, out of reach or full, or it refuses the login. A caller's exception says which.

      # Callers also queue behind logins that fail, and then a larger pool would not help.
      - alert: SluicePoolExhausted
        expr: |
          (
            sum by (job, instance, db_client_connection_pool_name) (db_client_connection_pending_requests) > 0
            or
            sum by (job, instance, db_client_connection_pool_name) (increase(db_client_connection_timeouts_total[2m])) > 0
          )
          unless
          sum by (job, instance, db_client_connection_pool_name) (increase(sluice_login_failures_total[2m])) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Callers of pool {{ $labels.db_client_connection_pool_name }} queue for connections, or give up.
          description: Mend a leak or slow statements first, if their alerts fire too. Else see the pool's call sites, or raise its limit.

      # More than one borrow in twenty has a statement of over a second, or a holder of over a minute waits for the database.
      - alert: SluiceSlowStatements
        expr: |
          (
            sum by (job, instance, db_client_connection_pool_name) (increase(sluice_slow_statements_total[2m]))
            >
            sum by (job, instance, db_client_connection_pool_name) (increase(db_client_connection_use_time_seconds_count[2m])) * 0.05
            or
            max by (job, instance, db_client_connection_pool_name) (sluice_connection_oldest_hold_seconds{sluice_holder_activity="running"}) > 60
          )
          unless
          sum by (job, instance, db_client_connection_pool_name) (increase(sluice_login_failures_total[2m])) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Statements of pool {{ $labels.db_client_connection_pool_name }} are slow in the database.
          description: The pool's holders show each running statement with its session id. Set slowStatementTime to log them.

      # A holder of over a minute does nothing with its connection, or Sluice has reported a leak.
      - alert: SluiceConnectionLeak
        expr: |
          max by (job, instance, db_client_connection_pool_name) (sluice_connection_oldest_hold_seconds{sluice_holder_activity="quiet"}) > 60
          or
          sum by (job, instance, db_client_connection_pool_name) (increase(sluice_notices_total{sluice_notice_kind="leak"}[2m])) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Code keeps connections of pool {{ $labels.db_client_connection_pool_name }} without using them.
          description: The pool's holders and the log name the place. Set leakWarningTime for its whole stack.
