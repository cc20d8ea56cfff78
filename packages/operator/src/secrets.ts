import { redactorFor } from '@waybill/conformance/report'

const SECRET_NAME = /PASSW|(^|_)PASS$|SECRET|TOKEN|CREDENTIAL|_KEY$/i

/** Anything shorter is a setting, such as `true`, and hiding it would garble the text. */
const MIN_SECRET_LENGTH = 6

/** Hides the credentials of any URL, and the secrets that the environment holds, in text of the application's. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  return redactorOf(env)(text)
}

/** As `withoutSecrets`, for many texts. */
export function redactorOf(env: NodeJS.ProcessEnv): (text: string) => string {
  const variables = Object.entries(env).map(([name, value = '']) => ({ name, value }))
  const secrets = variables
    .filter(({ name, value }) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.value.length - a.value.length)
  const redactUrls = redactorFor(variables.map(({ value }) => value))
  return (text) => redactUrls(secrets.reduce((rest, { value }) => rest.replaceAll(value, '***'), text))
}
