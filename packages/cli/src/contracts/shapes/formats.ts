/** A string of each common format, by its name in JSON Schema or in zod. */
export const FORMAT_EXAMPLES: Readonly<Record<string, string>> = {
  'date-time': '2001-02-03T04:05:06.000Z',
  date: '2001-02-03',
  time: '04:05:06',
  duration: 'P1D',
  email: 'name@example.com',
  uuid: '7c9e6679-7425-40de-944b-e07fc1f90ae7',
  uri: 'https://example.com/a',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  cidrv6: '2001:db8::/32',
  base64: 'YWJj',
  jwt: 'eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.e30.YWJj',
  iban: 'DE89370400440532013000',
  credit_card: '4111111111111111',
}

/** No library takes this for any of those formats. */
export const OF_NO_FORMAT = 'not valid!'
