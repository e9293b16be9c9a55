# `heroku logs`, and its router's requests.
kind: log
lines:
  after_time: '(?:app|heroku)\[(?<component>[\w-]++)(?<stream>\.\w++)?\]: (?<line>.*)'
objects:
  when: [dyno, connect, service]
  fields: {duration: service, component: [], message: []}
sample: |
  2026-03-02T09:00:00.123456+00:00 app[web.1]: WARN hot
  2026-03-02T09:00:00.123456+00:00 heroku[router]: at=info method=GET path="/a" dyno=web.1 connect=1ms service=250ms status=200
expected:
  - "warning web: hot"
  - "info router: GET /a 200 (0.25 s)"
