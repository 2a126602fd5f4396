/** The log of one run of a container, served as a kubelet serves it. */
export class ContainerLog {
  #lines = [];
  #followers = new Set();
  #ended = false;
  #count = 0;

  /** Appends text or bytes as one record. Its line end is the caller's, so that a last line can lack one. */
  write(content) {
    const at = Date.now();
    const nanoseconds = String(this.#count++ % 1e6).padStart(6, '0');
    const line = { at, stamp: new Date(at).toISOString().replace('Z', `${nanoseconds}Z `), content };
    this.#lines.push(line);
    for (const { send } of this.#followers) send(line);
  }

  /** Ends every response that follows it, as when the container exits. */
  end() {
    this.#ended = true;
    for (const { response } of this.#followers) response.end();
    this.#followers.clear();
  }

  /** Breaks the connection of every response that follows it. */
  drop() {
    for (const { response } of this.#followers) response.destroy();
    this.#followers.clear();
  }

  get followers() {
    return this.#followers.size;
  }

  serve(query, response) {
    const seconds = query.get('sinceSeconds');
    const since = seconds ? Date.now() - seconds * 1000 : Date.parse(query.get('sinceTime')) || 0;
    const send = ({ at, stamp, content }) => {
      if (at < since) return;
      if (query.get('timestamps') === 'true') response.write(stamp);
      response.write(content);
    };
    response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
    const skipped = Math.max(0, this.#lines.length - Number(query.get('tailLines') ?? Infinity));
    this.#lines.slice(skipped).forEach(send);
    if (query.get('follow') !== 'true' || this.#ended) return void response.end();
    const follower = { response, send };
    this.#followers.add(follower);
    response.on('close', () => this.#followers.delete(follower));
  }
}
