// Requests to the server, with its token if it has one.

import { ask, h } from "./dom.js";
import { t } from "./strings.js";

async function send(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const response = await fetch(`review/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Error(t("offline"));
  });
  if (response.status === 401) {
    const field = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", "aria-label": t("token") });
    await ask(t("token"), t("ok"), null, field);
    sessionStorage.token = field.checkValidity() ? field.value.trim() : "";
    return send(method, path, body);
  }
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), { status: response.status });
  return response;
}

export const call = async (method, path, body) => (await send(method, path, body)).json();

export async function download(path, name) {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
