import { Agent, type Dispatcher } from 'undici';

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
  private readonly agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  /** Gives nothing if the connection fails, or if time runs out, whereupon it hangs up. */
  send(origin: string, call: Call, timeoutMs: number): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      const reply: Reply = { status: 0, headers: {}, body: '' };
      const chunks: Buffer[] = [];
      let controller: Dispatcher.DispatchController | undefined;
      const finish = (result?: Reply): void => {
        clearTimeout(timer);
        resolve(result);
      };
      const timer = setTimeout(() => {
        finish();
        controller?.abort(new Error('Timed out'));
      }, timeoutMs);
      this.agent.dispatch(
        { origin, ...call },
        {
          onRequestStart: (started) => void (controller = started),
          onResponseStart: (_, status, headers) => void Object.assign(reply, { status, headers }),
          onResponseData: (_, chunk) => void chunks.push(chunk),
          onResponseEnd: () => finish({ ...reply, body: Buffer.concat(chunks).toString() }),
          onResponseError: () => finish(),
        },
      );
    });
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}
