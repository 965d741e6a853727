/** The key in a result's `_meta`, which a host gives to the view and not to the model. */
export const VIEW_DATA = "purser/view";

export interface ViewData<More = unknown> {
  /** When the result was made. A chat may show it again days later. */
  time: string;
  /** By mint: the built-in symbols, which no stranger chose. */
  symbols: Record<string, string>;
  /** The signing wallet. */
  wallet?: string;
  /** What the tool adds for its view. */
  more?: More;
}

/** A handler's addition to its result, made only for a host that shows views. The output schema drops it. */
export interface ForView {
  forView?(): unknown;
}

/** A pool's trading in one stretch of time. */
export interface FlowBar {
  startMs: number;
  buyVolumeUsd: number;
  sellVolumeUsd: number;
  vwapUsd: number | null;
}
