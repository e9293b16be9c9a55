# JMeter's results as CSV (.jtl): a row for each request. Its "Latency" is the time to the first byte.
# https://jmeter.apache.org/usermanual/listeners.html#csvlogformat
kind: table
header: [timeStamp, elapsed, label, 'responseCode|success']
time: timeStamp
labels: [label]
ignore: ['(?!(elapsed|success|bytes|sentBytes|allThreads|Latency|Connect)$).*']
per_request: true
count: requests
series:
  - {match: requests, means: requests}
  - {match: elapsed, as: distribution, unit: ms, means: latency}
  - {match: 'Latency|Connect', unit: ms, means: latency}
  - {match: success, unit: ratio, means: success}
  - {match: 'bytes|sentBytes', as: rate, unit: B}
  - {match: '.*', means: other}
sample: |
  timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes
  1772442000100,100,cart,200,OK,Users 1-1,true,1000
  1772442000100,300,cart,Non HTTP response code: java.net.SocketException,"Reset,
  by peer",Users 1-2,false,0
  1772442001900,150,cart,200,OK,Users 1-1,true,3000
expected:
  - 2026-03-02T09:00:00Z every 1 s
  - 'requests{label="cart"} | system load | /s | 2 1'
  - 'elapsed{label="cart"} | system latency | ms | 200 150'
  - 'success{label="cart"} | system errors lower | ratio | 0.5 1'
  - 'bytes{label="cart"} | system other | B/s | 1000 3000'
  - 'elapsed_p50{label="cart"} | system latency | ms | 200 150'
  - 'elapsed_p95{label="cart"} | system latency | ms | 290 150'
  - 'elapsed_p99{label="cart"} | system latency | ms | 298 150'
