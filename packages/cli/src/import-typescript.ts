import { isModuleNotFound, messageOf } from '@waybill/core/internal'
import type { TransformOptions, TransformResult } from 'jiti'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import type TypeScript from 'typescript'
import type { Exports } from './find-bus.js'

const JITI_OPTIONS = { fsCache: false, interopDefault: false, tsconfigPaths: true }

/** A match in a comment or a string only costs the time to load TypeScript. */
const DECORATOR = /(^|[{(),;])\s*@[\w$]/m

/**
 * Runs a TypeScript file through jiti. Decorators are first compiled by the project's own TypeScript, if it has one, since
 * jiti refuses a decorated `field!: Type` and does not always emit the metadata that `tsc` would.
 */
export async function importTypeScript(path: string): Promise<Exports> {
  const { createJiti } = await import('jiti')
  const plain = createJiti(path, JITI_OPTIONS)
  let compileDecorators: Compile | undefined

  function transform(options: TransformOptions): TransformResult {
    if (!options.ts || !DECORATOR.test(options.source)) return { code: plain.transform(options) }
    compileDecorators ??= decoratorCompiler(path)
    const source = compileDecorators(options.source, options.filename ?? path)
    return { code: plain.transform({ ...options, source }) }
  }

  const exported = await createJiti(path, { ...JITI_OPTIONS, transform })
    .import(path)
    .catch(withAdvice)
  // jiti gives a `module.exports` or an `export =` as it is, where Node makes it the default export.
  return '__esModule' in Object(exported) ? (exported as Exports) : { default: exported }
}

/** jiti has this prefix for valid syntax that it cannot compile. */
function withAdvice(cause: unknown): never {
  const message = messageOf(cause)
  if (!message.startsWith('TRANSFORM_ERROR')) throw cause
  throw new Error(`${message}\nIf your own build compiles it, point --app at the built file.`, { cause })
}

type Compile = (source: string, fileName: string) => string

/** Leaves the source as it is, unless the nearest tsconfig.json has `experimentalDecorators`. */
function decoratorCompiler(path: string): Compile {
  const ts = typeScriptFor(path)
  const configFile = ts?.findConfigFile(dirname(path), (file) => ts.sys.fileExists(file))
  if (ts === undefined || configFile === undefined) return (source) => source
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => undefined }
  const options = ts.getParsedCommandLineOfConfigFile(configFile, {}, host)?.options
  if (options?.experimentalDecorators !== true) return (source) => source
  const compilerOptions = { target: ts.ScriptTarget.ES2022, ...options, module: ts.ModuleKind.ESNext }
  return (source, fileName) => {
    const { outputText, diagnostics } = ts.transpileModule(source, {
      compilerOptions,
      fileName,
      reportDiagnostics: true,
    })
    // TypeScript emits code also for a file with a syntax error. jiti refuses the original, and says where.
    return diagnostics?.some(({ file }) => file !== undefined) ? source : outputText
  }
}

function typeScriptFor(path: string): typeof TypeScript | undefined {
  try {
    const ts = createRequire(path)('typescript') as typeof TypeScript
    // The native compiler's package has no such function.
    return 'transpileModule' in ts ? ts : undefined
  } catch (error) {
    if (isModuleNotFound(error)) return undefined
    throw error
  }
}
