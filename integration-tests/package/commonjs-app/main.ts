// Prints the greeting from each URL, or the code of the error.
import type { WaybillError } from 'waybill'
import { greet } from './greet.js'

async function main([namespace = '', ...urls]: string[]): Promise<void> {
  const results: unknown[] = []
  for (const url of urls) {
    results.push(await greet(url, namespace).catch((error: unknown) => (error as WaybillError).code))
  }
  console.log(JSON.stringify(results))
}

void main(process.argv.slice(2))
