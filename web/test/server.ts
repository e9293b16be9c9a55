// `culprit serve` on a port of its own choosing.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { CULPRIT, type Service } from "./service";

const PATIENCE_MS = 60_000;

/** Resolves once it has caught up. */
export async function serve(service: Service, words: string[], token?: string) {
  const child = spawn(CULPRIT, ["serve", "--listen", "127.0.0.1:0", ...words], {
    cwd: service.folder,
    env: { ...process.env, CULPRIT_STORE: "", CULPRIT_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = new URL(String(line).replace("Listening on ", "")).href;
  const until = async (path: string, wanted: RegExp) => {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!wanted.test(await (await fetch(url + path, { signal })).text())) {
      await setTimeout(20);
    }
  };
  await until("readyz", /^ready/);
  /** Resolves to its exit status. */
  const stop = async () => {
    child.kill();
    return (await exited)[0];
  };
  const post = async (path: string, body: object) => {
    const headers = { "Content-Type": "application/json" };
    const answer = await fetch(`${url}api/v1/${path}`, {
      method: "POST",
      body: JSON.stringify(body),
      headers,
    });
    assert(answer.ok, await answer.text());
  };
  const signal = (name: NodeJS.Signals) => child.kill(name);
  return { url, post, until, stop, signal };
}
