import type { ModulesContainer } from '@nestjs/core'

/** Nest's record of one module. */
export type NestModule = NonNullable<ReturnType<ModulesContainer['get']>>

/** Nest's record of one provider or controller. */
export type Wrapper = NonNullable<ReturnType<NestModule['providers']['get']>>

/** What each module that has a provider with this token holds for it. */
export function instancesOf<T>(modules: ModulesContainer, token: symbol): T[] {
  return [...modules.values()].flatMap(({ providers }) => (providers.get(token)?.instance as T | undefined) ?? [])
}

/** Whether the provider has one instance, and not one for each request or consumer. */
export function isSingleton(wrapper: Wrapper): boolean {
  return wrapper.isDependencyTreeStatic() && !wrapper.isTransient
}
