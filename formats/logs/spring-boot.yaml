# Spring Boot's default pattern.
kind: log
lines:
  contains: "--- "
  after_time: '(?<level>[A-Z]++) ++(?:\[[^\]]*+\] )?\d++ --- '
sample: |
  2026-03-02T09:00:00.123Z  WARN 7 --- [shop] [nio-8080-exec-1] com.shop.Cart      : cart is empty
expected: warning cart is empty
