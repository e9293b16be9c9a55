# PHP's own error log.
kind: log
lines:
  - {after_time: 'PHP (?:Fatal|Parse|Recoverable fatal) error: ', level: error}
  - {after_time: 'PHP Warning: ', level: warning}
  - {after_time: 'PHP (?:Notice|Deprecated): ', level: info}
  - {after_time: 'PHP (?:Stack trace:| *+\d++\. ).*', continues: true}
sample: |
  [02-Mar-2026 10:00:00 Europe/Berlin] PHP Fatal error:  Uncaught TypeError: total(): no cart in /app/a.php:3
  Stack trace:
  #0 {main}
  [02-Mar-2026 09:00:00 UTC] PHP Warning:  Division by zero
  [02-Mar-2026 09:00:00 UTC] PHP Stack trace:
  [02-Mar-2026 09:00:00 UTC] PHP   1. {main}() /app/a.php:0
expected:
  - "error Uncaught TypeError: total(): no cart in <*>"
  - warning Division by zero
