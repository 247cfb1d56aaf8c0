/** The page's side of the worker: a queue that keeps only the latest job of each lab. */

import type { Job, Outcome, Reply, Report, Request, Runtime } from "./protocol";

export type News = { kind: "loading" | "waiting" | "started" | "stopped" } | Report | Outcome;

interface Ticket {
  owner: object;
  job: Job;
  listen: (news: News) => void;
}

export class Python {
  private worker?: Worker;
  private warming = false;
  private ready = false;
  private running?: Ticket;
  private readonly queue = new Map<object, Ticket>();

  /**
   * The root's data attribute `name` says how loading goes. A job that is still running `patience`
   * milliseconds after it was cancelled is ended by force.
   */
  constructor(
    private readonly script: string,
    private readonly runtime: Runtime,
    private readonly name: string,
    private readonly patience?: number,
  ) {}

  /**
   * Load ahead of any job, once the page itself has loaded and is in view. A reader who has asked
   * the browser to save data downloads nothing before the first job.
   */
  warm(): void {
    const { connection } = navigator as { connection?: { saveData?: boolean } };
    if (this.warming || connection?.saveData) return;
    this.warming = true;
    const over = new AbortController();
    const attempt = () => {
      if (document.readyState !== "complete" || document.hidden) return;
      over.abort();
      this.load();
    };
    for (const event of ["readystatechange", "visibilitychange"]) {
      document.addEventListener(event, attempt, { signal: over.signal });
    }
    attempt();
  }

  /** Start loading, unless that has been done. */
  private load(): void {
    if (this.worker) return;
    document.documentElement.dataset[this.name] = "loading";
    this.worker = new Worker(this.script, { type: "module" });
    this.worker.onmessage = (event) => this.receive(event.data);
    this.worker.onerror = (event) => this.crash(event.message ?? "its script did not load");
    this.send({ kind: "load", mayLoop: !!this.patience, ...this.runtime });
  }

  /** Run `job` in place of any other job of `owner`. */
  submit(owner: object, job: Job, listen: Ticket["listen"]): void {
    this.cancel(owner);
    this.queue.set(owner, { owner, job, listen });
    this.load();
    if (!this.ready) listen({ kind: "loading" });
    else if (this.running) listen({ kind: this.running.owner === owner ? "started" : "waiting" });
    this.advance();
  }

  /** Drop the waiting job of `owner`, and ask its running one to stop. */
  cancel(owner: object): void {
    this.queue.delete(owner);
    const ticket = this.running;
    if (ticket?.owner !== owner) return;
    this.send({ kind: "abandon" });
    if (this.patience) setTimeout(() => this.running === ticket && this.restart(), this.patience);
  }

  /** End the jobs of `owner` at once. */
  stop(owner: object): void {
    this.queue.get(owner)?.listen({ kind: "stopped" });
    this.queue.delete(owner);
    if (this.running?.owner === owner) this.restart();
  }

  /**
   * Start a new interpreter, in which the waiting jobs will run. Nothing less ends an endless loop:
   * an interrupt needs shared memory, and so headers that a static host may not send.
   */
  restart(): void {
    this.running?.listen({ kind: "stopped" });
    this.discard();
    this.load();
    for (const ticket of this.queue.values()) ticket.listen({ kind: "loading" });
  }

  private discard(): void {
    this.worker?.terminate();
    this.worker = this.running = undefined;
    this.ready = false;
  }

  private send(request: Request): void {
    this.worker?.postMessage(request);
  }

  private advance(): void {
    const [next] = this.queue.values();
    if (!this.ready || this.running || !next) return;
    this.queue.delete(next.owner);
    this.running = next;
    this.send({ kind: "run", ...next.job });
    next.listen({ kind: "started" });
  }

  private receive(reply: Reply): void {
    const ticket = this.running;
    if (reply.kind === "crashed") return this.crash(reply.message);
    if (["progress", "printed", "controls"].includes(reply.kind))
      return ticket?.listen(reply as Report);
    this.ready = true;
    this.running = undefined;
    // The next job starts before this one is drawn, so that the two overlap.
    this.advance();
    if (reply.kind === "ready") document.documentElement.dataset[this.name] = "ready";
    else ticket?.listen(reply);
  }

  /** Fail every job and forget the worker, so that the next job starts a new one. */
  private crash(cause: string): void {
    const what = this.ready ? "stopped" : "could not be loaded";
    const message = `Python ${what} (${cause}). It starts afresh with the next run.`;
    const tickets = [this.running, ...this.queue.values()];
    this.discard();
    this.queue.clear();
    document.documentElement.dataset[this.name] = "failed";
    for (const ticket of tickets) ticket?.listen({ kind: "error", message });
  }
}
