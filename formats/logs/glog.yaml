# Google's glog, and Kubernetes' klog.
kind: log
lines:
  pattern: '(?<level>[IWEF])(?<time>\d{4,8} [\d:]{8}\S*+) [^\]]*+\]'
sample: |
  E0302 09:00:00.000001      77 main.go:9] no node
  W20260302 09:00:00.000001 77 tablet.cc:9] slow
expected: [error no node, warning slow]
