# The slow query log of MySQL and MariaDB. Its statements are the messages.
kind: log
lines:
  - {pattern: '# User@Host: .*', level: warning, message_below: true, message_ends: ;}
  - {continues: true, pattern: 'SET (?:\w++=\d++,)*+timestamp=(?<time>\d++).*'}
  - {skip: true, pattern: '# Time: \d'}
  - {continues: true, pattern: '# (?<message>administrator command: .*)'}
  - {continues: true, pattern: '(?:#.*|use \S+;)$'}
  - {skip: true, pattern: '(?:/[^\s,]++|mysqld|mariadbd), Version: .* started with:|(?i:Tcp port): \d|Time\s++Id\s++Command\s++Argument'}
sample: |
  /usr/sbin/mysqld, Version: 8.0.36 (MySQL Community Server - GPL). started with:
  Tcp port: 3306  Unix socket: /run/mysqld/mysqld.sock
  Time                 Id Command    Argument
  # Time: 2026-03-02T09:00:02.500000Z
  # User@Host: shop[shop] @ localhost []  Id:     8
  # Query_time: 2.500000  Lock_time: 0.000100 Rows_sent: 1  Rows_examined: 90000
  use shop;
  SET timestamp=1772442000;
  SELECT name
    FROM authors WHERE id = 7;
  # User@Host: shop[shop] @ localhost []
  # Thread_id: 9  Schema: shop  QC_hit: No
  SET timestamp=1772442000;
  COMMIT;
expected:
  - warning SELECT name FROM authors WHERE id = <*>;
  - warning COMMIT;
