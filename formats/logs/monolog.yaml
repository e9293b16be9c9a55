# PHP's Monolog, as Symfony and Laravel use it. The context in JSON follows the message.
kind: log
lines:
  pattern: |-
    (?x) \[(?<time>\d[^\]]++)\] \ [\w.-]+ \.(?<level>DEBUG|INFO|NOTICE|WARNING|ERROR|CRITICAL|ALERT|EMERGENCY): \ ?
    (?<message>.*?) (?: $ | (?:\ \[\])++ \ *+$ | (?:\ \[\])? \ \{"
      (?: .*? \[object\]\ \( (?<exception_type>[\w\\]++) \(code:\ \w++\):\ (?<exception_message>.*?) \ at\ \S+:\d )? )
sample: |
  [2026-03-02T09:00:00.123456+00:00] app.INFO: order saved {"id":7} []
  [2026-03-02 09:00:00] production.ERROR: checkout failed {"exception":"[object] (App\\Cart\\EmptyCart(code: 0): no items at /app/Cart.php:12)
  [stacktrace]
  #0 /app/index.php(3): run()
  "}
  [2026-03-02 09:00:00] doctrine.WARNING: slow query [] []
expected:
  - info order saved
  - "error checkout failed: EmptyCart: no items"
  - warning slow query
