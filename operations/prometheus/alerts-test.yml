# promtool test rules alerts-test.yml
# Each series has one value a minute.
rule_files:
  - alerts.yml
evaluation_interval: 1m

tests:
  - name: A busy pool with short queues, a few slow statements and a rare failed login is well
    interval: 1m
    input_series:
      - series: sluice_slow_statements_total{db_client_connection_pool_name="bank"}
        values: 0+4x6
      - series: db_client_connection_use_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 0+100x6
      - series: db_client_connection_pending_requests{db_client_connection_pool_name="bank"}
        values: 0 5 0 5 0 5 0
      - series: db_client_connection_timeouts_total{db_client_connection_pool_name="bank"}
        values: 0x6
      - series: sluice_connection_oldest_hold_seconds{db_client_connection_pool_name="bank", sluice_holder_activity="quiet"}
        values: 50x6
      - series: sluice_connection_oldest_hold_seconds{db_client_connection_pool_name="bank", sluice_holder_activity="running"}
        values: 50x6
      - series: sluice_login_failures_total{db_client_connection_pool_name="bank"}
        values: 0 0 0 0 0 1 2
      - series: db_client_connection_create_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 0+3x6
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples: []
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: []

  - name: An idle pool is well
    interval: 1m
    input_series:
      - series: sluice_slow_statements_total{db_client_connection_pool_name="bank"}
        values: 2x6
      - series: db_client_connection_use_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 9x6
      - series: sluice_login_failures_total{db_client_connection_pool_name="bank"}
        values: 4x6
      - series: db_client_connection_timeouts_total{db_client_connection_pool_name="bank"}
        values: 4x6
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []

  - name: An outage is one alert, although callers queue and statements time out
    interval: 1m
    input_series:
      - series: sluice_login_failures_total{db_client_connection_pool_name="bank"}
        values: 0+9x5 45x4
      - series: db_client_connection_create_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 8x5 9x4
      - series: db_client_connection_pending_requests{db_client_connection_pool_name="bank"}
        values: 20x5 0x4
      - series: db_client_connection_timeouts_total{db_client_connection_pool_name="bank"}
        values: 0+9x5 45x4
      - series: sluice_slow_statements_total{db_client_connection_pool_name="bank"}
        values: 0+9x5 45x4
      - series: db_client_connection_use_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 0+9x5 45x4
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="SluiceDatabaseUnavailable", db_client_connection_pool_name="bank"}'
            value: 1
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []

  - name: A lasting queue is an exhausted pool, whatever befalls another pool's logins
    interval: 1m
    input_series:
      - series: db_client_connection_pending_requests{db_client_connection_pool_name="bank"}
        values: 0 0 3 3 3 0
      - series: sluice_login_failures_total{db_client_connection_pool_name="other"}
        values: 0 1 2 3 4 5
      - series: db_client_connection_create_time_seconds_count{db_client_connection_pool_name="other"}
        values: 0 1 2 3 4 5
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - labels: '{alertname="SluicePoolExhausted", db_client_connection_pool_name="bank"}'
            value: 1
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []

  - name: So are timeouts between scrapes
    interval: 1m
    input_series:
      - series: db_client_connection_pending_requests{db_client_connection_pool_name="bank"}
        values: 0x6
      - series: db_client_connection_timeouts_total{db_client_connection_pool_name="bank"}
        values: 0+2x6
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="SluicePoolExhausted", db_client_connection_pool_name="bank"}'
            value: 1

  - name: Six slow statements in a hundred borrows are too many
    interval: 1m
    input_series:
      - series: sluice_slow_statements_total{db_client_connection_pool_name="bank"}
        values: 0+6x6
      - series: db_client_connection_use_time_seconds_count{db_client_connection_pool_name="bank"}
        values: 0+100x6
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="SluiceSlowStatements", db_client_connection_pool_name="bank"}'
            value: 1

  - name: A statement that never ends is slow, and no leak
    interval: 1m
    input_series:
      - series: sluice_connection_oldest_hold_seconds{db_client_connection_pool_name="bank", sluice_holder_activity="running"}
        values: 0+60x6
      - series: sluice_connection_oldest_hold_seconds{db_client_connection_pool_name="bank", sluice_holder_activity="quiet"}
        values: 0x6
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="SluiceSlowStatements", db_client_connection_pool_name="bank"}'
            value: 1

  - name: A leak that fills the pool shows as its cause and its effect
    interval: 1m
    input_series:
      - series: sluice_connection_oldest_hold_seconds{db_client_connection_pool_name="bank", sluice_holder_activity="quiet"}
        values: 0+60x6
      - series: db_client_connection_pending_requests{db_client_connection_pool_name="bank"}
        values: 0 0 0 0 2 2
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - labels: '{alertname="SluiceConnectionLeak", db_client_connection_pool_name="bank"}'
            value: 1
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="SluiceConnectionLeak", db_client_connection_pool_name="bank"}'
            value: 1
          - labels: '{alertname="SluicePoolExhausted", db_client_connection_pool_name="bank"}'
            value: 1

  - name: A leak that Sluice has ended is still reported, and other notices are not
    interval: 1m
    input_series:
      - series: sluice_notices_total{db_client_connection_pool_name="bank", sluice_notice_kind="leak"}
        values: 0 0 0 1 2 3
      - series: sluice_notices_total{db_client_connection_pool_name="bank", sluice_notice_kind="advice"}
        values: 0+1x5
    promql_expr_test:
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname, db_client_connection_pool_name) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - labels: '{alertname="SluiceConnectionLeak", db_client_connection_pool_name="bank"}'
            value: 1
