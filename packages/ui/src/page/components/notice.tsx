import type { ComponentChildren, VNode } from 'preact'

interface NoticeProps {
  readonly level: 'error' | 'warning' | 'info' | 'success'
  readonly title?: string
  readonly children?: ComponentChildren
}

export function Notice({ level, title, children }: NoticeProps): VNode {
  return (
    <div class={`notice ${level}`} role={level === 'error' ? 'alert' : undefined}>
      {title && <strong>{title} </strong>}
      {children}
    </div>
  )
}

/** Stands where there is nothing to show, and says what to do. */
export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p>
        <strong>{title}</strong>
      </p>
      <p>{children}</p>
    </div>
  )
}
