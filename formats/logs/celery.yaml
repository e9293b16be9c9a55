# Celery's workers, and Rust's env_logger: the level stands in the brackets of the time.
kind: log
lines:
  pattern: '\[(?<time>\d[\d:.,TZ+ -]*?):? ++(?<level>[A-Z]{4,8}+)[ /][^\]]*+\]'
sample: |
  [2026-03-02 09:00:00,123: ERROR/ForkPoolWorker-1] task failed
  [2026-03-02T09:00:00Z WARN  shop::cart] cart is empty
expected: [error task failed, warning cart is empty]
