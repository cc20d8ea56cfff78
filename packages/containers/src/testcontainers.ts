// A file of its own, so that the build loads the package with `require`. Jest has no `import()`.
import * as testcontainers from 'testcontainers'

export { testcontainers }
