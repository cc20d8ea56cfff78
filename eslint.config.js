import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import tseslint from 'typescript-eslint'

export default defineConfig(
  { ignores: ['.cache', 'dist', 'benchmarks/dist', 'doc-snippets', 'api/build', 'examples/nestjs'] },
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      'no-restricted-syntax': [
        'error',
        { selector: 'Decorator', message: 'Decorators belong only in the NestJS code.' },
      ],
    },
  },
  {
    files: ['packages/nestjs/**/*.ts'],
    rules: {
      'no-restricted-syntax': 'off',
      // Nest knows a module by its class, which may be empty.
      '@typescript-eslint/no-extraneous-class': 'off',
      // Nest declares the options of an application as a class, and takes a plain object.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
    },
  },
  {
    files: ['**/*.test.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
)
