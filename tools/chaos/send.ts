import { Client } from 'undici';

export interface Call {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** Sends each request once. It uses undici's lowest layer, to leave the processor to the service. */
export class Sender {
  /** Connections, by origin. undici's own pool searches all of them for each request. */
  private readonly idle = new Map<string, Client[]>();

  /** Gives nothing if the connection fails, or if time runs out, whereupon it hangs up. */
  send(origin: string, call: Call, timeoutMs: number): Promise<Reply | undefined> {
    const idle = this.idle.get(origin) ?? [];
    this.idle.set(origin, idle);
    const connection = idle.pop() ?? new Client(origin, { headersTimeout: 0, bodyTimeout: 0 });
    return new Promise((resolve) => {
      const reply: Reply = { status: 0, headers: {}, body: '' };
      const chunks: Buffer[] = [];
      const finish = (result?: Reply): void => {
        clearTimeout(timer);
        if (result) idle.push(connection);
        else connection.destroy(() => {});
        resolve(result);
      };
      const timer = setTimeout(finish, timeoutMs);
      connection.dispatch(call, {
        onRequestStart: () => {},
        onResponseStart: (_, status, headers) => void Object.assign(reply, { status, headers }),
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd: () => finish({ ...reply, body: Buffer.concat(chunks).toString() }),
        onResponseError: () => finish(),
      });
    });
  }

  close(): void {
    for (const connection of [...this.idle.values()].flat()) connection.destroy(() => {});
    this.idle.clear();
  }
}
