import { spawn } from "node:child_process";
import { pickEnvironment } from "../core/settings.ts";

/** What a desktop needs to start a browser. Nothing else is passed on, since anything else may be a key. */
const DESKTOP =
  /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TMPDIR|BROWSER|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|DESKTOP_SESSION|KDE_\w+|WSL_\w+|SYSTEMROOT|SYSTEMDRIVE|WINDIR|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(FILES.*|DATA)|TE?MP)$/i;

/** An opener that is still running by then has become the browser. */
const FAILS_WITHIN_MS = 1500;

function opener(chosen: string | undefined): [string, ...string[]] {
  if (chosen) return [chosen];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [process.platform === "darwin" ? "open" : "xdg-open"];
}

/** Resolves to whether it seems to have opened. The `open` package would hand the browser our whole environment. */
export function openBrowser(url: string): Promise<boolean> {
  const env = pickEnvironment(DESKTOP);
  // With no desktop, xdg-open would start a text browser that nobody can see.
  const hasDesktop = env.BROWSER || env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME;
  if (process.platform === "linux" && !hasDesktop) return Promise.resolve(false);
  const [command, ...args] = opener(env.BROWSER);
  return new Promise((resolve) => {
    const child = spawn(command, [...args, url], { env, stdio: "ignore", detached: true });
    const timer = setTimeout(() => resolve(true), FAILS_WITHIN_MS);
    const end = (opened: boolean): void => {
      clearTimeout(timer);
      resolve(opened);
    };
    child.once("error", () => end(false)).once("exit", (code) => end(code === 0));
    child.unref();
  });
}
