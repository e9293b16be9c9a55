kind: table
title: 'Till report .*'
header: [when, 'till|_value']
caption: 'sales:'
groups: false
notes: ['Shop: (?<host>\S+) Date: (?<date>\S+)']
skip: ['Total .*']
types_row: '#type'
label_types: text
defaults_row: '#default'
time: when
date: ['(?<day>\d\d)\.(?<month>\d\d)\. (?<clock>.+)']
date_order: dmy
metric: [_field]
value: _value
labels: [till]
text_is_label: true
totals: [all]
ignore: [receipt]
per_request: true
count: sales
series:
  - {match: 'took_(\w+)', name: '\1_latency', means: latency, unit: ms, as: distribution, since_boot: false}
series_of: sadf
words:
  time: heure
  value: valeur
  metric: mesure
  metric_or_label: nom
  metric_prefix: famille
  label: caisse
  label_set: etiquettes
  numbered: rayon
  identifier: magasin
  row_number: ligne
  remark: remarque
  message: texte
refuse:
  - {match: '"tills":', advice: "the till's JSON; export CSV"}
