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

/** Further strings of those formats, so that two fields of one format can differ, and so that some have capitals. */
export const MORE_EXAMPLES: readonly string[] = [
  'Other.Name@Example.org',
  '3F2504E0-4F89-41D3-9A0C-0305E82C3301',
  'https://Example.org/B',
  'DE02120300000000202051',
  'GB82WEST12345698765432',
  '5555555555554444',
]

/** No library takes this for any of those formats. */
export const OF_NO_FORMAT = 'not valid!'
