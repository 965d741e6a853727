import { messageOf } from "./errors.ts";
import { sendHttp } from "./http.ts";
import { log } from "./log.ts";
import { redactValues } from "./secrets.ts";

const TIMEOUT_MS = 3000;
const MOST_REPLY_BYTES = 64 * 1024;

/** What a webhook is told. A chat service shows `text` with its own markup, so it holds no stranger's words. */
export interface Notice {
  event: string;
  text: string;
  [field: string]: unknown;
}

/** Posts to PURSER_NOTIFY_URL, and resolves to whether it was taken. A webhook that is down stops nothing. */
export async function notify(url: URL, notice: Notice): Promise<boolean> {
  // Slack and Mattermost read `text`, and Discord reads `content`.
  const body = JSON.stringify(redactValues({ version: 1, ...notice, content: notice.text }));
  const fault = await sendHttp({ url, body, timeoutMs: TIMEOUT_MS, maxBytes: MOST_REPLY_BYTES }).then(
    ({ status }) => (status < 300 ? undefined : `answered ${status}`),
    messageOf,
  );
  if (fault) log.warn({ fault }, "could not notify the owner");
  return !fault;
}
