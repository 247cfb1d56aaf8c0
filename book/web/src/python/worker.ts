/** The worker: it loads Pyodide, numpy and omdp_lib, then runs one job at a time. */

import type { Job, Reply, Request, Runtime } from "./protocol";

/** Milliseconds between reports of progress, and so between looks at the page's messages. */
const REPORT_EVERY = 50;

/** Milliseconds that an unwanted job may still take, so that a dragged slider keeps drawing. */
const GRACE = 200;

// A worker hears messages only while Python is suspended, which needs WebAssembly's promise
// integration (JSPI). In a browser without it, an unwanted job runs to its end.
const GLUE = `
from pyodide.ffi import can_run_sync, run_sync
from omdp_lib.view import browser

def run(source, values, fresh, tell, still_wanted, send):
    def report(fraction, chart):
        told = tell(fraction, chart)
        return run_sync(still_wanted()) if told and can_run_sync() else True

    return browser.run(source, values, report, send, fresh)

# A browser compiles WebAssembly as it is first used, and WebKit is slow at that.
browser.run("om.run(om.Exp3(), om.Experts(om.instances.coins(40), 'bandit'), 2).chart()", "{}", lambda *_: True)

run
`;

let run: (job: Job) => Promise<string>;
let abandoned = false;
let started = 0;
let reported = 0;

const reply = (message: Reply) => postMessage(message);

/** The last line of a Python traceback is the one that names the cause. */
const crash = (error: unknown) =>
  reply({ kind: "crashed", message: `${error}`.trim().split("\n").at(-1)! });

function tell(fraction?: number, chart?: string): boolean {
  if (!chart && performance.now() - reported < REPORT_EVERY) return false;
  reported = performance.now();
  reply({ kind: "progress", fraction, chart: chart && JSON.parse(chart) });
  return true;
}

/** Let waiting messages in. A message channel does so without the delay of a timer. */
async function stillWanted(): Promise<boolean> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  return !abandoned || performance.now() - started < GRACE;
}

async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}

async function load(runtime: Runtime, mayLoop: boolean): Promise<void> {
  // If its WebAssembly does not arrive, Pyodide only logs a warning and then waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...given) =>
    instantiate(...given).catch((error) => {
      crash(error);
      throw error;
    });

  // Everything downloads at once. Numpy's extensions are then compiled only as they are imported.
  const start = async () => {
    const { loadPyodide }: typeof import("pyodide") = await import(`${runtime.pyodide}pyodide.mjs`);
    return loadPyodide({ indexURL: runtime.pyodide, stdLibURL: runtime.stdlib });
  };
  const [pyodide, ...archives] = await Promise.all([
    start(),
    download(runtime.numpy),
    download(runtime.library),
  ]);
  for (const archive of archives) pyodide.unpackArchive(archive, "zip");
  // WebKit ends a worker only while it runs JavaScript, so a stopped loop would spin on unseen.
  // Nothing writes to this buffer, but Python leaves WebAssembly now and then to look at it.
  if (mayLoop) pyodide.setInterruptBuffer(new Int32Array(1));
  const glue = pyodide.runPython(GLUE);
  const call = "Suspending" in WebAssembly ? glue.callPromising.bind(glue) : glue;
  const send = (message: string) => reply(JSON.parse(message));
  run = async ({ source, values, fresh = false }) =>
    call(source, JSON.stringify(values), fresh, tell, stillWanted, send);
}

onmessage = async ({ data: request }: MessageEvent<Request>) => {
  abandoned = request.kind === "abandon";
  try {
    if (request.kind === "load") {
      await load(request, request.mayLoop);
      reply({ kind: "ready" });
    } else if (request.kind === "run") {
      started = reported = performance.now();
      reply(JSON.parse(await run(request)));
    }
  } catch (error) {
    crash(error);
  }
};
