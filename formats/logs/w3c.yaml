# The W3C extended log format of IIS and CloudFront, whose times are in UTC.
kind: log
lines:
  - {skip: true, pattern: '#Fields: (?<columns>.*\S)'}
  - {skip: true, pattern: '#(?:Software|Version|Date|Start-Date|End-Date|Remark): '}
objects:
  - when: [sc-status, x-edge-location]
    fields: {date: date, time: time, method: cs-method, path: cs-uri-stem, status: sc-status, duration_s: time-taken}
  - when: sc-status
    fields: {date: date, time: time, method: cs-method, path: [cs-uri-stem, cs-uri], status: sc-status, duration_ms: time-taken}
timezone: UTC
sample: |
  #Software: Microsoft Internet Information Services 10.0
  #Date: 2026-03-02 08:00:00
  #Fields: date time s-ip cs-method cs-uri-stem cs-uri-query cs(User-Agent) sc-status sc-substatus time-taken
  2026-03-02 09:00:00 10.0.0.2 GET /cart - curl/8.1 200 0 250
  #Fields: date time x-edge-location cs-method cs-uri-stem sc-status time-taken
  2026-03-02	09:00:00	FRA2	GET	/cart	502	0.250
expected:
  - info GET /cart 200 (0.25 s)
  - error GET /cart 502 (0.25 s)
