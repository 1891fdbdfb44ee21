// Sixteen sessions that compact without a pause, from a thread of their own so that they do not delay the clock's.

import { request as post } from "node:http";
import { parentPort, workerData } from "node:worker_threads";

const { socketPath, bodies } = workerData;

/** @param {Uint8Array} body */
function compactForever(body) {
  const again = (response) =>
    response.resume().on("end", () => {
      parentPort.postMessage(response.statusCode);
      compactForever(body);
    });
  post({ socketPath, path: "/v1/compact", method: "POST" }, again).end(body);
}

for (const body of bodies) compactForever(body);
