# The line of a stack trace that names what was thrown.
kind: log
fallback: true
exceptions:
  # Java, Python, JavaScript, .NET and PHP: a name that ends as an exception's does, or a class in a package.
  - |-
    (?x) (?: Caused\ by:\ | Exception\ in\ thread\ "[^"]*+"\ | Unhandled\ exception\.\ | Uncaught\ | \ *+--->\ | \ {6}(?=\w++\.) )?
    (?<exception_type> (?:[\w$]++[.\\])*+ [\w$]*(?:Error|Exception|Throwable) | (?:[a-z_][\w$]*+\.)++[A-Z][\w$]*+ )
    (?:\ \[\w++\] | \ \(\w++\))? (?: $ | :\ ?+ (?<exception_message>.*) )
  # Python names a class of the program's own without its package.
  - '(?<exception_type>(?:[A-Z]++[a-z\d]++){2,}+): (?<exception_message>.*)'
  - '(?<exception_type>panic): (?<exception_message>.*)'
sample: |
  2026-03-02T09:00:00Z ERROR request failed
  org.shop.ServletException: no cart
  	at org.shop.Cart.load(Cart.java:12)
  Caused by: java.net.SocketTimeoutException: Read timed out
  	... 12 more
  2026-03-02T09:00:00Z ERROR request failed
  Traceback (most recent call last):
    File "cart.py", line 3, in load
      raise ValueError("not this")
  psycopg2.errors.UniqueViolation: duplicate key
  DETAIL: Key exists
  2026-03-02T09:00:00Z ERROR request failed
  TypeError: Cannot read properties of undefined (reading 'price')
      at total (/app/cart.js:3:9)
  2026-03-02T09:00:00Z INFO got a reply
  RequestId: 7
expected:
  - "error request failed: SocketTimeoutException: Read timed out"
  - "error request failed: UniqueViolation: duplicate key"
  - "error request failed: TypeError: Cannot read properties of undefined (reading 'price')"
  - info got a reply
