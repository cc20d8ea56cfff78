import { Socket } from 'node:net'
import type { ChannelModel } from 'amqplib'

/** How much the socket takes in one tick before amqplib waits for it to drain. */
export const WRITE_BYTES = 256 * 1024

/**
 * amqplib makes a system call for each message that it writes. This gathers those of one tick into one, which saves the
 * broker as many reads. The socket is no part of amqplib's API, so a version that hides it is only slower.
 */
export function coalesceWrites({ connection }: ChannelModel): void {
  const socket = 'stream' in connection ? connection.stream : undefined
  if (!(socket instanceof Socket)) return
  const write = socket.write.bind(socket)
  const uncork = (): void => socket.uncork()
  socket.write = (frames: Uint8Array | string): boolean => {
    if (socket.writableCorked === 0) {
      socket.cork()
      process.nextTick(uncork)
    }
    return write(frames)
  }
}
