# procps' `vmstat -t`. The column of times is named after their zone. `-S` changes the unit of
# memory without a trace, so none is given.
kind: table
header: [r, b, swpd, '(?-i)[A-Z]{3,5}|[-+]\d+']
time: '(?<zone>(?-i)[A-Z]{3,5}|[-+]\d+)'
series:
  - {match: 'si|so|bi|bo|in|cs', unit: /s, since_boot: true}
  - {match: 'us|sy|id|wa|st|gu', unit: '%', since_boot: true}
  - {match: 'r|us|sy|st|gu', means: cpu}
  - {match: id, means: cpu idle}
  - {match: 'b|bi|bo|wa', means: disk}
  - {match: 'swpd|si|so|active', means: memory}
  - {match: free, means: memory free}
  - {match: '.*', means: other}
sample: |
  procs -----memory---- ---cpu--- -----timestamp-----
   r  b   swpd   free   us  id                    CET
   1  0      0 279471    3  96    2026-03-02 10:00:00
  procs -----memory---- ---cpu--- -----timestamp-----
   r  b   swpd   free   us  id                    CET
   4  2      0 279000   40  55    2026-03-02 10:01:00
expected:
  - 2026-03-02T09:00:00Z every 1 min
  - 'r | system cpu | | 1 4'
  - 'b | system disk | | 0 2'
  - 'swpd | system memory | | 0 0'
  - 'free | system memory lower | | 279471 279000'
  - 'us | system cpu | % | - 40'
  - 'id | system cpu lower | % | - 55'
