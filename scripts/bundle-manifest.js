import { description, license, version } from "../package.json";
import { DEFAULT_TOOLSETS } from "../src/actions/toolsets.ts";
import { builtInListings } from "../src/mcp/built-in.ts";

const text = (title, description) => ({ type: "string", title, description });
const secret = (title, description) => ({ ...text(title, description), sensitive: true });
const toolsets = [...new Set(builtInListings.map(({ toolset }) => toolset))];

/** The host's settings form, by variable. No field has a default, which would override the owner's .env. */
const FORM = {
  SOLANA_NETWORK: text("Network", "devnet, testnet or mainnet. With no network and no endpoint, Purser uses devnet."),
  SOLANA_KEYPAIR_PATH: {
    type: "file",
    title: "Key file",
    description: "A Solana CLI key file. Give this or a private key. With neither, Purser only reads.",
  },
  SOLANA_PRIVATE_KEY: secret("Private key", "Base58, a JSON byte array or a seed phrase."),
  RPC_URL: secret("RPC endpoint", "Your own endpoint, or several separated by commas. Default: the public one."),
  COINGECKO_DEMO_API_KEY: secret("CoinGecko Demo key", "Optional and free. It raises the rate limit for market data."),
  COINGECKO_PRO_API_KEY: secret("CoinGecko Pro key", "Optional. The key of a paid plan."),
  JUPITER_API_KEY: secret("Jupiter key", "Optional. It raises the rate limit for prices and swaps."),
  PURSER_TOOLSETS: text(
    "Toolsets",
    `Separated by commas: default, all, ${toolsets.filter((name) => !DEFAULT_TOOLSETS.includes(name)).join(", ")}.`,
  ),
  PURSER_FILES_DIR: {
    type: "directory",
    title: "Folder of payout lists and statements",
    description: "The one folder from which a tool may read a file, and in which it may write a new one.",
  },
  PURSER_READ_ONLY: { type: "boolean", title: "Read only", description: "Removes every tool that writes." },
};

const fields = Object.entries(FORM).map(([variable, field]) => ({ variable, key: variable.toLowerCase(), field }));

export const manifest = {
  manifest_version: "0.3",
  name: "purser",
  display_name: "Purser",
  version,
  description,
  author: { name: "The Purser contributors" },
  license,
  keywords: ["solana", "wallet", "payments"],
  server: {
    type: "node",
    entry_point: "start.js",
    mcp_config: {
      command: "node",
      args: [`\${__dirname}/start.js`],
      env: {
        ...Object.fromEntries(fields.map(({ variable, key }) => [variable, `\${user_config.${key}}`])),
        // Claude Desktop may declare a dialog for questions, and then hang or answer by itself.
        PURSER_APPROVAL: "page",
      },
    },
  },
  tools: builtInListings.map(({ tool }) => ({ name: tool.name, description: tool.description })),
  // Plugins add tools, and a prompt's text depends on its arguments.
  tools_generated: true,
  prompts_generated: true,
  // The first release with node:sqlite and no flag.
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: ">=22.13.0" } },
  user_config: Object.fromEntries(fields.map(({ key, field }) => [key, field])),
};
