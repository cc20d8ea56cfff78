import type { VNode } from 'preact'

const THEME_KEY = 'waybill-theme'

function applyTheme(theme: string): void {
  document.documentElement.dataset.theme = theme
  localStorage.setItem(THEME_KEY, theme)
}

applyTheme(localStorage.getItem(THEME_KEY) ?? 'system')

export function ThemeSelect(): VNode {
  return (
    <select
      aria-label="Theme"
      value={document.documentElement.dataset.theme}
      onChange={(event) => applyTheme(event.currentTarget.value)}
    >
      <option value="system">System</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  )
}
