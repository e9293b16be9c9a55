# Ruby's Logger, and in it or alone the requests of Rails and Lograge.
kind: log
lines:
  - pattern: '[DIWEFA], \[(?<time>\S++) ?#\d++\] ++(?<level>\w++) -- [^:]*+: ?(?:\[[^\]]*+\](?: ++|$))*+(?<record>.*)'
  - contains: Started
    pattern: '(?:\[[^\]]*+\] )*+(?<message>Started [A-Z]++ "[^"]*+") for \S++ at (?<time>.+)'
    level: info
  - contains: Completed
    pattern: '(?:\[[^\]]*+\] )*+(?<message>Completed (?<status>-?\d++) [\w ]*?) in (?<duration>[\d.]++ms)'
objects:
  when: [controller, action, duration]
  fields: {duration_ms: duration}
exceptions:
  - '(?:\[[^\]]*+\] )*+(?<exception_type>(?:[A-Z]\w*+::)++[A-Z]\w*+|[A-Z]\w*(?:Error|Exception)) \((?<exception_message>.*?)(?:\):)?$'
sample: |
  I, [2026-03-02T09:00:00.123456 #7]  INFO -- : [5e0b53e1] Started GET "/cart" for 10.0.0.1 at 2026-03-02 09:00:00 +0000
  I, [2026-03-02T09:00:00.373456 #7]  INFO -- : [5e0b53e1] Completed 500 Internal Server Error in 250ms (ActiveRecord: 1.0ms)
  F, [2026-03-02T09:00:00.373456 #7] FATAL -- : [5e0b53e1]
  [5e0b53e1] ActiveRecord::Deadlocked (try again):
  [5e0b53e1] app/models/cart.rb:3:in `total'
  I, [2026-03-02T09:00:00.373456 #7]  INFO -- : method=GET path=/a controller=Carts action=show status=200 duration=250.00
  Started GET "/cart" for 10.0.0.1 at 2026-03-02 10:00:00 +0100
  Processing by CartsController#show as HTML
  Completed 200 OK in 250ms (Views: 1.0ms)
expected:
  - info Started GET "<*>"
  - error Completed <*> Internal Server Error (0.25 s)
  - "error Deadlocked: try again"
  - info GET /a 200 (0.25 s)
  - info Started GET "<*>"
  - info Completed <*> OK (0.25 s)
