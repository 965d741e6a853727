import type { Action } from "../define.ts";
import { createNft } from "./create-nft.ts";
import { getNft } from "./get-nft.ts";
import { listNfts } from "./list-nfts.ts";

export const nftActions: Action[] = [listNfts, getNft, createNft];
