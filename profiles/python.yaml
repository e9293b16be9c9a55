# Python's client library, and django-prometheus, which counts each request in many ways.
leave_out:
  - "python_gc_*"
  - "cpython_gc_*"
  - "django_http_*"
  - "django_migrations_*"
  - "django_db_execute_*"
  - "flask_http_request_exceptions_total"

metrics:
  - {match: django_http_requests_latency_seconds_by_view_method, requests: server, unit: s}
  - {match: django_http_responses_total_by_status_view_method_total, requests: server}
  - {match: django_db_query_duration_seconds, requests: client, peer: vendor}
