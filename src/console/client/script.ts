// Runs in the owner's browser. The pages work without it, but then do not keep themselves up to date.
import { startCountdowns } from "./countdown.ts";
import { guardForms } from "./forms.ts";
import { keepLive } from "./live.ts";
import { previewForms } from "./preview.ts";
import { linkToolsets } from "./toolsets.ts";

startCountdowns();
guardForms();
previewForms();
linkToolsets();
keepLive();
