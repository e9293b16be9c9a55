# uWSGI's default request line.
kind: log
lines:
  pattern: |-
    (?x) \[pid:\ \d++\|app:[^\]]*+\] [^{]*+ \{[^}]*+\} \ \[(?<time>[^\]]++)\] \ (?<request>\S++\ \S++)
    \ =>\ generated\ \d++\ bytes\ in\ (?:(?<duration_ms>\d++)\ msecs|(?<duration_us>\d++)\ micros) .*? \(HTTP/\S++\ (?<status>-?\d++)\)
sample: |
  [pid: 7|app: 0|req: 1/1] 10.0.0.1 () {38 vars in 696 bytes} [Mon Mar  2 09:00:00 2026] GET /cart => generated 47 bytes in 250 msecs (HTTP/1.1 200) 9 headers in 378 bytes (1 switches on core 0)
expected: info GET /cart 200 (0.25 s)
