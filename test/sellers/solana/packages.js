// Imported from here, the packages resolve to this folder's versions.
export * as actions from "@solana/actions";
export * as kit from "@solana/kit";
export * as mpp from "@solana/mpp/server";
export * as pay from "@solana/pay";
