# Rules for Prometheus's JMX exporter. They give a pool's MXBean the names that sluice-opentelemetry uses, so
# alerts.yml serves both. To add them to a configuration of your own, put them ahead of any rule that matches all.
includeObjectNames: ['dev.sluice:type=Pool,*']
rules:
  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>InUse:'
    name: db_client_connection_count
    type: GAUGE
    help: Open connections.
    labels: {db_client_connection_pool_name: $1, db_client_connection_state: used}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Idle:'
    name: db_client_connection_count
    type: GAUGE
    help: Open connections.
    labels: {db_client_connection_pool_name: $1, db_client_connection_state: idle}

  # A ratio over a limit of 0 would show a pool without one as full.
  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Limit: [1-9]'
    name: db_client_connection_max
    type: GAUGE
    help: The limit on open connections.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>MaxIdle:'
    name: db_client_connection_idle_max
    type: GAUGE
    help: The limit on idle connections.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Waiting:'
    name: db_client_connection_pending_requests
    type: GAUGE
    help: Callers that wait for a connection.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Timeouts:'
    name: db_client_connection_timeouts_total
    type: COUNTER
    help: Callers whose time ran out before they got a connection.
    labels: {db_client_connection_pool_name: $1}

  # OpenTelemetry has the next two as the counts of histograms. As a COUNTER, each would get the suffix _total.
  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>BorrowCount:'
    name: db_client_connection_use_time_seconds_count
    type: UNTYPED
    help: Borrows.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Dials:'
    name: db_client_connection_create_time_seconds_count
    type: UNTYPED
    help: Logins that succeeded.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>LoginFailures:'
    name: sluice_login_failures_total
    type: COUNTER
    help: Logins that failed.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>SlowStatements:'
    name: sluice_slow_statements_total
    type: COUNTER
    help: Statements that ran for over a second.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>SessionResets:'
    name: sluice_session_resets_total
    type: COUNTER
    help: Sessions reset between borrowers.
    labels: {db_client_connection_pool_name: $1}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Leaks:'
    name: sluice_notices_total
    type: COUNTER
    help: Warnings that the log has in full.
    labels: {db_client_connection_pool_name: $1, sluice_notice_kind: leak}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>MaxIdleClosed:'
    name: sluice_connection_closes_total
    type: COUNTER
    help: Connections that were closed.
    labels: {db_client_connection_pool_name: $1, sluice_close_reason: max_idle}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>MaxIdleTimeClosed:'
    name: sluice_connection_closes_total
    type: COUNTER
    help: Connections that were closed.
    labels: {db_client_connection_pool_name: $1, sluice_close_reason: max_idle_time}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>MaxLifetimeClosed:'
    name: sluice_connection_closes_total
    type: COUNTER
    help: Connections that were closed.
    labels: {db_client_connection_pool_name: $1, sluice_close_reason: max_lifetime}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>BrokenClosed:'
    name: sluice_connection_closes_total
    type: COUNTER
    help: Connections that were closed.
    labels: {db_client_connection_pool_name: $1, sluice_close_reason: broken}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>ServerClosed:'
    name: sluice_connection_closes_total
    type: COUNTER
    help: Connections that were closed.
    labels: {db_client_connection_pool_name: $1, sluice_close_reason: server}

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>OldestRunningHoldMillis:'
    name: sluice_connection_oldest_hold_seconds
    type: GAUGE
    help: For how long the oldest holder has had its connection.
    labels: {db_client_connection_pool_name: $1, sluice_holder_activity: running}
    valueFactor: 0.001

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>OldestQuietHoldMillis:'
    name: sluice_connection_oldest_hold_seconds
    type: GAUGE
    help: For how long the oldest holder has had its connection.
    labels: {db_client_connection_pool_name: $1, sluice_holder_activity: quiet}
    valueFactor: 0.001

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>OldestStatementMillis:'
    name: sluice_connection_oldest_statement_seconds
    type: GAUGE
    help: For how long the oldest running statement has run.
    labels: {db_client_connection_pool_name: $1}
    valueFactor: 0.001

  - pattern: 'dev\.sluice<type=Pool, name="(.*)"><>Version: (.*)'
    name: sluice_version
    type: GAUGE
    help: Always 1. Its label is the version of Sluice.
    labels: {db_client_connection_pool_name: $1, version: $2}
    value: 1
