// Prints a JSON Schema for each payload in protocol.ts. No object in one may have other fields.
import { createRequire } from "node:module";
import { fileURLToPath, URL } from "node:url";
import { stdout } from "node:process";

const client = new URL("../../vscode-client/", import.meta.url);
const require = createRequire(client);
const library = require("ts-json-schema-generator");
// The library's own copy: each version of TypeScript numbers the kinds of node differently.
const ts = createRequire(require.resolve("ts-json-schema-generator"))("typescript");

const path = fileURLToPath(new URL("src/protocol.ts", client));
const tsconfig = fileURLToPath(new URL("tsconfig.json", client));
const config = { ...library.DEFAULT_CONFIG, path, tsconfig, skipTypeCheck: true, jsDoc: "none" };
const program = library.createProgram(config);
const parser = library.createParser(program, config);
const formatter = library.createFormatter(config);

/** With every reference written out, so that Lua can walk it. */
function schemaOf(node) {
  const type = parser.createType(node, new library.Context());
  const named = formatter.getChildren(type).filter((t) => t instanceof library.DefinitionType);
  const targets = new Map(named.map((t) => [formatter.getDefinition(t).$ref, t.getType()]));
  const expand = (_key, value) => {
    while (value?.$ref) value = formatter.getDefinition(targets.get(value.$ref));
    return value?.type === "object" ? { additionalProperties: false, ...value } : value;
  };
  return JSON.parse(JSON.stringify(formatter.getDefinition(type), expand));
}

const payloads = {};

function visit(node) {
  if (ts.isNewExpression(node)) {
    const [params, result] = node.typeArguments;
    const method = node.arguments[0].text;
    payloads[`${method} params`] = schemaOf(params);
    if (node.expression.text === "RequestType") payloads[`${method} result`] = schemaOf(result);
  } else if (ts.isInterfaceDeclaration(node) && node.name.text === "Choice") {
    payloads.choice = schemaOf(node);
  }
  ts.forEachChild(node, visit);
}

visit(program.getSourceFile(path));
stdout.write(JSON.stringify(payloads));
