import { expect, test } from 'vitest'
import { Prefetch } from './prefetch.js'

const window = { messages: 100, bytes: 20_000 }
const feed = (prefetch: Prefetch, count: number, bytes: number) =>
  Array.from({ length: count }, () => prefetch.observe(bytes)).includes(true)

test('small messages get the whole window, and never ask for a new consumer', () => {
  const prefetch = new Prefetch(window)
  expect(prefetch.renew()).toBe(100)
  expect(feed(prefetch, 1000, 50)).toBe(false)
})

test('the count follows the size of messages down, and up again', () => {
  const prefetch = new Prefetch(window)
  feed(prefetch, 20, 1000)
  expect(prefetch.renew()).toBe(10)
  expect(feed(prefetch, 100, 900)).toBe(false)
  expect(feed(prefetch, 30, 10)).toBe(true)
  expect(prefetch.renew()).toBe(100)
})

test('a message larger than the window still comes', () => {
  const prefetch = new Prefetch(window)
  feed(prefetch, 1, 1_000_000)
  expect(prefetch.renew()).toBe(1)
})

test('the count follows the window up and down, but not its small changes', () => {
  const live = { messages: 40, bytes: 1e9 }
  const prefetch = new Prefetch(live)
  live.messages = 50
  expect(feed(prefetch, 200, 50)).toBe(false)
  live.messages = 1024
  expect(feed(prefetch, 40, 50)).toBe(true)
  expect(prefetch.renew()).toBe(1024)
  live.messages = 900
  expect(prefetch.excessive).toBe(false)
  live.messages = 40
  expect(prefetch.excessive).toBe(true)
  expect(prefetch.renew()).toBe(40)
})
