import type { ComponentChildren, VNode } from 'preact'

export interface Column<Row> {
  readonly title: string
  readonly numeric?: boolean
  readonly hasChart?: boolean
  readonly cell: (row: Row) => ComponentChildren
}

interface TableProps<Row> {
  readonly label: string
  /** The first names its row. */
  readonly columns: readonly Column<Row>[]
  readonly rows: readonly Row[]
  readonly keyOf: (row: Row) => string
}

/** On a narrow screen each row becomes a card, whose cells take their labels from `data-title`. */
export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): VNode {
  const classOf = ({ numeric, hasChart }: Column<Row>): string =>
    [numeric && 'numeric', hasChart && 'with-chart'].filter(Boolean).join(' ')
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.title} scope="col" class={classOf(column)}>
              {column.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map((column, index) =>
              index === 0 ? (
                <th key={column.title} scope="row">
                  {column.cell(row)}
                </th>
              ) : (
                <td key={column.title} class={classOf(column)} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
