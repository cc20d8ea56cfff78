import { Argument, Command } from 'commander'
import { down, serverNames, up, type ServerName } from './index.js'

const program = new Command('lab').description('Runs the servers that Waybill is tested on.')

program
  .command('up')
  .description('start servers in the background, unless they already run')
  .addArgument(new Argument('[servers...]', 'the servers to start; all by default').choices(serverNames))
  .option('--json', 'print only one object of name to URL')
  .action(async (names: ServerName[], { json }: { json?: boolean }) => {
    const { urls, missing } = await up(names.length > 0 ? names : serverNames, { progress: console.error })
    if (json) console.log(JSON.stringify(urls))
    else for (const [name, url] of Object.entries(urls)) console.log(`${name.padEnd(9)} ${url}`)
    for (const [name, reason] of Object.entries(missing)) {
      console.error(`\nNOT RUNNING: ${name}\n${reason}`)
      process.exitCode = 1
    }
  })

program.command('down').description('end all servers and remove their data').action(down)

await program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
})
