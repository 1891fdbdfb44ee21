// What the two mocks share: a server on loopback that ends with its test.

import { once } from "node:events";

/** Listens on a free port and returns it, with a function that closes the server and all its connections. */
export async function listen(t, server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  t.after(close);
  // A hook that fails skips the later ones, which must not leave the test process waiting.
  server.unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, close };
}

/** Answers with a string as it is, and with anything else as JSON. */
export function respond(response, status, body, headers) {
  const isText = typeof body === "string";
  response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
  response.end(isText ? body : JSON.stringify(body));
}
