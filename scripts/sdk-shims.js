// The SDK's lighter validator in place of Ajv, which would be a tenth of every start. It checks only a host's
// answer to an approval dialog.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
export const { process } = globalThis;
