// One service, traced by OpenTelemetry's SDK: node service.js NAME COLLECTOR [CALLEE_URL...]
// It prints its port, calls each callee in turn for every request, and logs with the trace's id.
// When its standard input closes it sends what is left, and exits.
const { trace } = require("@opentelemetry/api");
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { ZipkinExporter } = require("@opentelemetry/exporter-zipkin");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { resourceFromAttributes } = require("@opentelemetry/resources");
const { BatchSpanProcessor, NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");

const [name, collector, ...callees] = process.argv.slice(2);

const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": name }),
  spanProcessors: [
    new OTLPTraceExporter({ url: `${collector}/v1/traces` }),
    new ZipkinExporter({ url: `${collector}/api/v2/spans` }),
  ].map((exporter) => new BatchSpanProcessor(exporter, { scheduledDelayMillis: 60000 })),
});
provider.register();
new HttpInstrumentation().setTracerProvider(provider);
const http = require("node:http"); // only now, to be instrumented

const agent = new http.Agent({ keepAlive: true });
const call = (url) =>
  new Promise((resolve, reject) => {
    http.get(url, { agent }, (answer) => answer.resume().on("end", resolve)).on("error", reject);
  });

const server = http.createServer(async (_request, response) => {
  const trace_id = trace.getActiveSpan().spanContext().traceId;
  await new Promise((resolve) => setTimeout(resolve, 3));
  for (const url of callees) {
    await call(url);
  }
  console.error(JSON.stringify({ time: Date.now(), service: name, trace_id, msg: "served" }));
  response.end("ok");
});
server.keepAliveTimeout = 0; // or on a busy machine it closes a connection as it is being reused
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.resume().on("end", () => provider.shutdown().then(() => process.exit()));
