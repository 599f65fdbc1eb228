// Requests to the server, with its token if it has one. While it does not answer, they wait for it.

import { ask, h } from "./dom.js";
import { notify } from "./notices.js";
import { both, say, t } from "./strings.js";

const RETRY_MS = 1000;
let isUnsaved = false; // a change is waiting for the server
let asking = null; // one dialog, however many requests need the token

function askForToken() {
  const field = h("input", { type: "password", required: true, "aria-label": t("token") });
  asking ??= ask(t(sessionStorage.token === undefined ? "token" : "wrongToken"), t("ok"), null, field).then(() => {
    sessionStorage.token = field.value.trim().replace(/[^!-~]/g, "?"); // a header can hold nothing else
    asking = null;
  });
  return asking;
}

const failure = (said, status) => Object.assign(new Error(say(said)), { said, status });

async function send(method, path, body, read) {
  const isUpload = body instanceof FormData;
  for (let waited = false; ; ) {
    const { token } = sessionStorage;
    const headers = { ...(body && !isUpload && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) };
    let response, content;
    try {
      response = await fetch(`review/${path}`, { method, headers, body: isUpload ? body : JSON.stringify(body) });
      content = await (response.ok ? read(response) : response.json());
    } catch {
      if (isUpload) throw failure(both("notUploaded")); // sending it again could make two batches
      isUnsaved ||= method === "PUT";
      notify(t(isUnsaved ? "offlineUnsaved" : "offline"));
      waited = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    if (method === "PUT") isUnsaved = false;
    if (waited) notify();
    if (response.ok) return content;
    if (response.status !== 401) throw failure(content.said, response.status);
    if (token === sessionStorage.token) await askForToken();
  }
}

export const call = (method, path, body) => send(method, path, body, (response) => response.json());

export async function download(path, name) {
  const href = URL.createObjectURL(await send("GET", path, undefined, (response) => response.blob()));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
