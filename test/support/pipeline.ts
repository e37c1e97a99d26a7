import { once } from 'node:events';
import { connect } from 'node:net';

/** Writes enrollments, each a key and an id, down one connection at once, so that they all arrive together. */
export async function pipeline({ url, token }, requests) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  await once(socket, 'connect');
  const text = requests.map(([key, id]) => {
    const body = JSON.stringify(id);
    const headers = `Host: x\r\nAuthorization: Bearer ${token}\r\nIdempotency-Key: ${key}\r\nContent-Length: ${body.length}`;
    return `POST /v1/enrollments HTTP/1.1\r\n${headers}\r\nContent-Type: application/json\r\n\r\n${body}`;
  });
  socket
    .on('error', () => {})
    .resume()
    .write(text.join(''));
  return socket;
}
